cmake_minimum_required(VERSION 3.22)
project(collatz C)
find_package(sprof REQUIRED)

# The build to profile. The files in recordings/ came from running it.
add_executable(collatz-to-record collatz.c)
sprof_record_profile(collatz-to-record)

# The build to ship. MATCH keeps the recordings useful while the source changes.
add_executable(collatz collatz.c)
sprof_use_profile(collatz RECORDINGS recordings MATCH)
