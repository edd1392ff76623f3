#pragma once

#include "dump/printer.h"

namespace sprof::tool {

/// Prints one record as a tree: a row for each line, with its calls and inlinees below it.
void print_record_tree(Function function, const Names &names, const PrintOptions &options,
                       llvm::raw_ostream &out);

} // namespace sprof::tool
