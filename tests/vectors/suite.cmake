# The one suite that looks inside the library, since the API always takes the best instructions.
target_include_directories(vectors-test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_sources(vectors-test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/core/random_profile.cpp)
