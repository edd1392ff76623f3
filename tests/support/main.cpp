#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "support/testing.h"

#include <cstdlib>

int main(int argc, char **argv) {
  // Keeps the tools out of the user's cache.
  sprof::test::TempDir cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1); // NOLINT(concurrency-mt-unsafe): one thread.
  return Catch::Session().run(argc, argv);
}
