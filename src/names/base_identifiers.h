#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <string_view>

namespace sprof {

/// Calls `use` with the last identifier that the qualified name of `symbol` spells out: "feed" for
/// `farm::Hen<int>::feed(Corn)`, and "Hen" for a constructor or an operator of that class. Where
/// that would take demangling, it calls `use` with all of for_each_identifier(), perhaps with
/// repeats.
///
/// The index stores what this gives, so it must not change within one version of the index.
void for_each_base_identifier(std::string_view symbol,
                              llvm::function_ref<void(std::string_view)> use);

/// The last word of the path_of() a C++ or legacy Rust symbol, if that is certain without
/// demangling: "feed" for `farm::Hen<int>::feed(Corn)`, and "Hen" for a constructor or, without its
/// `~`, a destructor.
std::optional<std::string_view> spelt_base_name(std::string_view symbol);

} // namespace sprof
