// The parts of the module sprof._core. Each is a file of its own, so that an edit compiles little.
// sprof/_core.pyi declares what they define.
#pragma once

#include "handle.h"

namespace sprof::python {

/// The words of the parameter `format`, and of Reader.format.
inline const Words<Format> kFormats = {{"extbinary", Format::ExtBinary},
                                       {"text", Format::Text},
                                       {"binary", Format::Binary},
                                       {"compact", Format::CompactBinary},
                                       {"gcov", Format::Gcov}};

void bind_functions(py::module_ &module);
void bind_reading(py::module_ &module, ProfileClass &profile);
void bind_columns(py::module_ &module, ProfileClass &profile);
void bind_reports(py::module_ &module, ProfileClass &profile);
void bind_edits(ProfileClass &profile);
void bind_release_edits(ProfileClass &profile);
void bind_writing(ProfileClass &profile);
void bind_building(py::module_ &module);
void bind_merging(py::module_ &module);
void bind_matching(py::module_ &module);
void bind_bisecting(py::module_ &module);
void bind_generating(py::module_ &module);

} // namespace sprof::python
