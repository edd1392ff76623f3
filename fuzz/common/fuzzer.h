// What each fuzzer defines. entry.cpp makes a program of it, with libFuzzer or without.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sprof::fuzz {

/// Throws if a property fails.
void run(std::string_view input);

std::vector<std::string> seeds();

} // namespace sprof::fuzz
