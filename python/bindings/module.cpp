#include "module.h"

#include "sprof/sprof.h"

PYBIND11_MODULE(_core, module) {
  using namespace sprof::python;
  module.doc() = "The library's calls. Use them through the package sprof.";
  module.attr("__version__") = sprof_version();

  bind_functions(module);
  ProfileClass profile(module, "Profile", R"(A read-only mapping from keys to functions.

A key is a name or, for a function with a calling context, text such as "main:3 @ parse". An edit
gives a new profile and leaves this one as it is. Any thread may use a profile.)");
  bind_reading(module, profile);
  bind_columns(module, profile);
  bind_reports(module, profile);
  bind_edits(profile);
  bind_release_edits(profile);
  bind_writing(profile);
  bind_building(module);
  bind_merging(module);
  bind_matching(module);
  bind_bisecting(module);
  bind_generating(module);
}
