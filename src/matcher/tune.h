#pragma once
#include <cstdlib>
#define TUNE(name, value)                                                                          \
  const float name = std::getenv(#name) ? float(std::atof(std::getenv(#name))) : float(value)
