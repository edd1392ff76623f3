# Builds targets for, and with, a sample profile. find_package(sprof) includes this file.
#
#   sprof_record_profile({<target> | ALL} [PROBES])
#     Sets the flags for a build that is to be profiled. PROBES selects clang's pseudo-probes,
#     which survive optimisation and source edits better than line numbers do.
#
#   sprof_use_profile({<target> | ALL} {PROFILE <file> | RECORDINGS <folder>} [MATCH] [PROBES] [NO_PLUGIN])
#     Optimises <target> with a profile, or with the sum of all the files below a folder, and rebuilds
#     it when they change. MATCH repairs a stale profile with sprof-match or, where that cannot run,
#     with the plugin, which misses a rename whose callers are in other files.
#     PROBES is needed only for a probe-based profile that does not exist yet when CMake runs.
#
# ALL stands for the programs and libraries defined so far in this directory and below it, except
# those that an earlier call covered.
#
# The package sets SPROF_MERGE, SPROF_DUMP, SPROF_MATCH, SPROF_PLUGIN and SPROF_PLUGIN_LLVM_MAJOR,
# and SPROF_PLUGIN_<N> for each other LLVM release N that has a plugin.

# The functions keep these policies, whatever the project's own are.
cmake_policy(VERSION 3.19...3.25)

# Sets `language` to that of the project's compiler, and `clang` to whether it is clang.
macro(_sprof_find_compiler)
  set(language C)
  if(CMAKE_CXX_COMPILER_LOADED)
    set(language CXX)
  endif()
  string(COMPARE EQUAL "${CMAKE_${language}_COMPILER_ID}" Clang clang)
  if(NOT clang AND NOT CMAKE_${language}_COMPILER_ID STREQUAL GNU)
    message(FATAL_ERROR "sprof: sample profiles need clang or GCC, not ${CMAKE_${language}_COMPILER_ID}")
  endif()
endmacro()

# Sets `format_option` to the option with which the tools write the compiler's format.
function(_sprof_choose_format)
  _sprof_find_compiler()
  # Each GCC reads one version. sprof-gen chooses the same one for a binary that it built.
  if(clang)
    set(format_option --format=extbinary PARENT_SCOPE)
  elseif(CMAKE_${language}_COMPILER_VERSION VERSION_LESS 12)
    set(format_option --gcov-version=1 PARENT_SCOPE)
  elseif(CMAKE_${language}_COMPILER_VERSION VERSION_LESS 16)
    set(format_option --gcov-version=2 PARENT_SCOPE)
  else()
    set(format_option --gcov-version=3 PARENT_SCOPE)
  endif()
endfunction()

function(_sprof_compile_options target)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${ARGN}>")
endfunction()

# The code of a static library is linked, and under LTO optimised again, by whatever uses it.
function(_sprof_link_options target)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|OBJECT")
    target_link_options(${target} INTERFACE "$<BUILD_INTERFACE:${ARGN}>")
  else()
    target_link_options(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# Sets `result` to the programs and libraries defined so far in `directory` and below it.
function(_sprof_compiled_targets directory result)
  set(found "")
  get_directory_property(defined DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS defined)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "^(UTILITY|INTERFACE_LIBRARY)$")
      list(APPEND found ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _sprof_compiled_targets("${child}" below)
    list(APPEND found ${below})
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Sets `targets` to those that a target's name, or ALL, stands for.
function(_sprof_select_targets name)
  set(targets ${name})
  if(name STREQUAL "ALL" AND NOT TARGET ALL)
    _sprof_compiled_targets("${CMAKE_CURRENT_SOURCE_DIR}" targets)
    foreach(target IN LISTS targets)
      get_target_property(covered ${target} SPROF_COVERED)
      if(covered)
        list(REMOVE_ITEM targets ${target})
      endif()
    endforeach()
  endif()
  if(targets STREQUAL "")
    message(FATAL_ERROR "sprof: ALL covers no target. Make the call after the targets are defined.")
  endif()
  set(targets ${targets} PARENT_SCOPE)
endfunction()

# Adds -g1 wherever the flags ask for no debug information. After a -g, it would take some away.
function(_sprof_add_line_tables target)
  set(level_option "^-g(gdb)?[0-3]?$|^-g(dwarf(-[0-9])?|line-tables-only|mlt)$")
  set(configs ${CMAKE_CONFIGURATION_TYPES} ${CMAKE_BUILD_TYPE})
  foreach(language C CXX)
    # The empty name is that of a build with no type.
    foreach(config IN LISTS configs ITEMS "")
      string(TOUPPER "${config}" upper)
      separate_arguments(levels NATIVE_COMMAND
        "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${upper}}")
      list(FILTER levels INCLUDE REGEX "${level_option}")
      if(NOT levels OR levels MATCHES "0$")
        target_compile_options(${target} BEFORE PRIVATE
          "$<$<AND:$<COMPILE_LANGUAGE:${language}>,$<CONFIG:${config}>>:-g1>")
      endif()
    endforeach()
  endforeach()
endfunction()

# Recording and use share these flags, so that both see the same names and locations.
function(_sprof_locate_code target probes)
  _sprof_find_compiler()
  set_property(TARGET ${target} PROPERTY SPROF_COVERED ON)
  _sprof_add_line_tables(${target})
  # Clang hashes a source's path into the names of its static functions.
  _sprof_compile_options(${target} "-ffile-prefix-map=${CMAKE_SOURCE_DIR}=.")
  if(NOT CMAKE_BINARY_DIR STREQUAL CMAKE_SOURCE_DIR)
    _sprof_compile_options(${target} "-ffile-prefix-map=${CMAKE_BINARY_DIR}=build")
  endif()
  if(probes AND NOT clang)
    message(FATAL_ERROR "sprof: ${target} is built by GCC, and only clang has probes")
  elseif(probes)
    # Without sections, the order of the probes in an object differs from run to run.
    _sprof_compile_options(${target} -fpseudo-probe-for-profiling -ffunction-sections)
    _sprof_link_options(${target} -fpseudo-probe-for-profiling)
  elseif(clang)
    _sprof_compile_options(${target} -fdebug-info-for-profiling)
  endif()
endfunction()

function(sprof_record_profile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg PROBES "" "")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: sprof_record_profile({<target> | ALL} [PROBES])")
  endif()
  _sprof_select_targets(${name})
  foreach(target IN LISTS targets)
    _sprof_locate_code(${target} ${arg_PROBES})
    # Tools that convert a recording find its binary by this id.
    _sprof_link_options(${target} LINKER:--build-id)
  endforeach()
endfunction()

# Sets `direct` to the targets that `target` links or is told to depend on.
function(_sprof_direct_dependencies target)
  set(direct "")
  foreach(property ALIASED_TARGET LINK_LIBRARIES INTERFACE_LINK_LIBRARIES MANUALLY_ADDED_DEPENDENCIES)
    get_property(items TARGET ${target} PROPERTY ${property})
    list(TRANSFORM items REPLACE "^(\\$<(LINK_ONLY|BUILD_INTERFACE):)+([^>]*)>+$" "\\3")
    foreach(item IN LISTS items)
      if(TARGET "${item}")
        list(APPEND direct ${item})
      endif()
    endforeach()
  endforeach()
  set(direct "${direct}" PARENT_SCOPE)
endfunction()

# Sets `reached` to the given targets and those that they depend on, at any depth.
function(_sprof_all_dependencies)
  set(reached "")
  set(pending ${ARGN})
  while(NOT "${pending}" STREQUAL "")
    list(POP_BACK pending target)
    if(NOT target IN_LIST reached)
      list(APPEND reached ${target})
      _sprof_direct_dependencies(${target})
      list(APPEND pending ${direct})
    endif()
  endwhile()
  set(reached "${reached}" PARENT_SCOPE)
endfunction()

# Sets `prerequisites` to the targets that the given ones depend on, at any depth, and that can be
# built before any repair.
function(_sprof_find_prerequisites)
  _sprof_all_dependencies(${ARGN})
  set(blocked "")
  foreach(target IN LISTS reached)
    _sprof_direct_dependencies(${target})
    foreach(dependency IN LISTS direct)
      list(APPEND users_of_${dependency} ${target})
    endforeach()
    get_property(is_repair TARGET ${target} PROPERTY SPROF_REPAIRS SET)
    if(is_repair)
      list(APPEND blocked ${target})
    endif()
  endforeach()
  while(NOT "${blocked}" STREQUAL "")
    list(POP_BACK blocked target)
    if(target IN_LIST reached)
      list(REMOVE_ITEM reached ${target})
      list(APPEND blocked ${users_of_${target}})
    endif()
  endwhile()
  set(prerequisites "${reached}" PARENT_SCOPE)
endfunction()

# Sets `generated` to the files that custom commands of this directory make for the given targets.
# CMake lets no other directory ask for such a file.
function(_sprof_find_generated_files)
  set(generated "")
  foreach(target IN LISTS ARGN)
    get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
    if(NOT directory STREQUAL CMAKE_CURRENT_SOURCE_DIR)
      continue()
    endif()
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    string(GENEX_STRIP "${sources}" sources)
    foreach(source IN LISTS sources)
      get_property(is_generated SOURCE "${source}" PROPERTY GENERATED)
      if(is_generated)
        list(APPEND generated "${source}")
      endif()
      get_property(headers SOURCE "${source}" PROPERTY OBJECT_DEPENDS)
      list(APPEND generated ${headers})
    endforeach()
  endforeach()
  set(generated "${generated}" PARENT_SCOPE)
endfunction()

# Sets `runs_commands` to whether building `target` runs a custom command of the project's own.
function(_sprof_check_custom_commands target)
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(is_imported TARGET ${target} PROPERTY IMPORTED)
  set(runs_commands OFF PARENT_SCOPE)
  if(is_imported OR target MATCHES "^sprof-(header|profile|repair)-")
    return()
  elseif(type STREQUAL "UTILITY")
    set(runs_commands ON PARENT_SCOPE)
    return()
  endif()
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  string(GENEX_STRIP "${sources}" sources)
  get_property(source_dir TARGET ${target} PROPERTY SOURCE_DIR)
  get_property(binary_dir TARGET ${target} PROPERTY BINARY_DIR)
  foreach(source IN LISTS sources)
    # A relative path is in the build tree if it is not in the source tree.
    get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${source_dir}")
    if(NOT EXISTS "${path}")
      get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${binary_dir}")
    endif()
    get_property(is_generated SOURCE "${path}" TARGET_DIRECTORY ${target} PROPERTY GENERATED)
    get_property(headers SOURCE "${path}" TARGET_DIRECTORY ${target} PROPERTY OBJECT_DEPENDS)
    if(is_generated OR headers)
      set(runs_commands ON PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Sets `generator` to a program that needs the repair and may also make sources that the repair needs,
# or to nothing. CMake does not tell what a custom command runs, so a program is ruled out only if
# it waits for all those commands itself.
function(_sprof_find_possible_generator repair_target)
  set(generator "" PARENT_SCOPE)
  get_property(targets TARGET ${repair_target} PROPERTY SPROF_REPAIRS)
  _sprof_all_dependencies(${targets})
  set(awaited "")
  foreach(target IN LISTS reached)
    _sprof_check_custom_commands(${target})
    if(runs_commands)
      list(APPEND awaited ${target})
    endif()
  endforeach()
  if(awaited STREQUAL "")
    return()
  endif()
  _sprof_compiled_targets("${CMAKE_SOURCE_DIR}" compiled)
  foreach(program IN LISTS compiled)
    get_property(type TARGET ${program} PROPERTY TYPE)
    if(type STREQUAL "EXECUTABLE")
      _sprof_all_dependencies(${program})
      set(may_run_it ${awaited})
      list(REMOVE_ITEM may_run_it ${reached})
      if(repair_target IN_LIST reached AND NOT may_run_it STREQUAL "")
        set(generator ${program} PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
endfunction()

# This runs last, since until then a call may give any target a repair to wait for.
function(_sprof_order_repair repair_target)
  get_property(targets TARGET ${repair_target} PROPERTY SPROF_REPAIRS)
  get_property(needs_tool TARGET ${repair_target} PROPERTY SPROF_NEEDS_TOOL)
  set(generator "")
  if(NOT needs_tool)
    _sprof_find_possible_generator(${repair_target})
  endif()
  if(NOT generator STREQUAL "")
    message(WARNING "sprof: ${generator} is built with MATCH and may generate sources, which "
      "sprof-match would need first. So the plugin repairs the profile, and misses a rename whose "
      "callers are in other files. To use sprof-match, call sprof_use_profile without MATCH for any "
      "generator and its libraries, and then with ALL and MATCH.")
    set_property(TARGET ${repair_target} PROPERTY SPROF_LEFT_TO_PLUGIN ON)
    foreach(target IN LISTS targets)
      _sprof_repair_in_plugin(${target})
    endforeach()
    return()
  endif()
  get_property(generating TARGET ${repair_target} PROPERTY SPROF_GENERATING)
  _sprof_find_prerequisites(${targets})
  # They take turns, because two of them may run the same command.
  foreach(step IN LISTS generating repair_target)
    if(NOT prerequisites STREQUAL "")
      add_dependencies(${step} ${prerequisites})
    endif()
    set(prerequisites ${step})
  endforeach()
endfunction()

# The repair compiles the sources of the given targets, so it must wait for what they wait for.
function(_sprof_wait_for_sources repair_target)
  get_property(is_ordered TARGET ${repair_target} PROPERTY SPROF_REPAIRS SET)
  if(NOT is_ordered)
    # A deferred call's arguments are evaluated only when it runs.
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL _sprof_order_repair ${repair_target})")
  endif()
  set_property(TARGET ${repair_target} APPEND PROPERTY SPROF_REPAIRS ${ARGN})
  _sprof_find_generated_files(${ARGN})
  if(generated)
    set(generating ${repair_target}-sources-of-${ARGV1})
    add_custom_target(${generating} DEPENDS ${generated})
    set_property(TARGET ${repair_target} APPEND PROPERTY SPROF_GENERATING ${generating})
  endif()
endfunction()

# Sets `repaired` to a file that holds the sum of the inputs, repaired for the project's current code,
# and `repair_target` to the target that makes it. That runs in every build, because any header may
# have changed, but leaves an equal file alone, so that nothing else is rebuilt. It only sums the
# inputs if _sprof_order_repair leaves the repair to the plugin.
function(_sprof_repair)
  string(MD5 key "${ARGN}")
  string(SUBSTRING ${key} 0 12 key)
  set(repaired "${CMAKE_BINARY_DIR}/sprof-${key}.repaired")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(config_option "")
  if(multi_config)
    set(config_option --config $<CONFIG>)
  endif()
  _sprof_choose_format()
  if(NOT TARGET sprof-repair-${key})
    set(only_sums "$<BOOL:$<TARGET_PROPERTY:sprof-repair-${key},SPROF_LEFT_TO_PLUGIN>>")
    set(match "${SPROF_MATCH}" -p "${CMAKE_BINARY_DIR}" ${config_option})
    add_custom_target(sprof-repair-${key} DEPENDS ${ARGN} BYPRODUCTS "${repaired}"
      VERBATIM COMMAND_EXPAND_LISTS
      COMMAND "$<${only_sums}:${SPROF_MERGE}>$<$<NOT:${only_sums}>:${match}>" ${ARGN} ${format_option}
        -o "${repaired}.new"
      COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${repaired}.new" "${repaired}"
      COMMENT "Repairing the sample profile")
  endif()
  set(repaired "${repaired}" PARENT_SCOPE)
  set(repair_target sprof-repair-${key} PARENT_SCOPE)
endfunction()

# Sets `profile` to a file in the build tree that holds the sum of the inputs, indexed and in the
# compiler's format. Targets with the same inputs share it. An empty header beside it changes with it.
# If the caller has set `repair_target`, that runs first.
function(_sprof_merge target)
  _sprof_choose_format()
  string(MD5 key "${format_option};${ARGN}")
  string(SUBSTRING ${key} 0 12 key)
  set(profile "${CMAKE_BINARY_DIR}/sprof-${key}.prof")
  if(NOT TARGET sprof-profile-${key})
    add_custom_command(OUTPUT "${profile}" "${profile}.h" DEPENDS ${ARGN} VERBATIM
      COMMAND "${SPROF_MERGE}" ${format_option} --compress none ${ARGN} -o "${profile}"
      COMMAND "${CMAKE_COMMAND}" -E touch "${profile}.h"
      COMMENT "Preparing the sample profile of ${target}")
    add_custom_target(sprof-profile-${key} DEPENDS "${profile}")
    if(repair_target)
      add_dependencies(sprof-profile-${key} ${repair_target})
      # sprof-match runs the compile commands, which may include the header, before it is made.
      add_custom_target(sprof-header-${key} VERBATIM
        COMMAND test -e "${profile}.h" || "${CMAKE_COMMAND}" -E touch "${profile}.h")
      add_dependencies(${repair_target} sprof-header-${key})
    endif()
  endif()
  add_dependencies(${target} sprof-profile-${key})
  set(profile "${profile}" PARENT_SCOPE)
endfunction()

# Sets `probes` if `file` is probe-based, and has CMake run again when the file changes.
function(_sprof_detect_probes file)
  execute_process(COMMAND "${SPROF_DUMP}" --format json "${file}"
    OUTPUT_VARIABLE report ERROR_VARIABLE errors RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${errors}")
  endif()
  string(JSON traits GET "${report}" overview traits)
  if(traits MATCHES probe-based)
    set(probes ON PARENT_SCOPE)
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endfunction()

# Sets `obstacle` to the reason why sprof-match cannot repair in this build, or to nothing.
function(_sprof_check_match_tool)
  set(obstacle "" PARENT_SCOPE)
  if(NOT EXISTS "${SPROF_MATCH}")
    set(obstacle "this sprof has no sprof-match" PARENT_SCOPE)
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles" OR CMAKE_VERSION VERSION_LESS 3.20)
    set(obstacle "sprof-match needs CMake 3.20 with a Ninja or Makefile generator" PARENT_SCOPE)
  endif()
endfunction()

# Sets `lld_fits` to whether `target` is linked by an lld that can load the plugin.
function(_sprof_check_linker target)
  _sprof_find_compiler()
  get_target_property(options ${target} LINK_OPTIONS)
  get_target_property(type ${target} LINKER_TYPE)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_${language}_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
  list(APPEND flags ${options})
  list(FILTER flags INCLUDE REGEX "^(-fuse-ld|--ld-path)=")
  if(type STREQUAL LLD)
    list(APPEND flags -fuse-ld=lld)
  endif()
  execute_process(COMMAND "${CMAKE_${language}_COMPILER}" ${flags} -Wl,--version
    OUTPUT_VARIABLE version ERROR_QUIET)
  string(REGEX MATCH "LLD ${SPROF_PLUGIN_LLVM_MAJOR}\\." lld_fits "${version}")
  set(lld_fits "${lld_fits}" PARENT_SCOPE)
endfunction()

# Sets `lto` to whether the link may optimise `target` again, and so load the profile again.
function(_sprof_check_lto target)
  get_target_property(options ${target} COMPILE_OPTIONS)
  set(flags "${options} ${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS}")
  get_target_property(lto ${target} INTERPROCEDURAL_OPTIMIZATION)
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" upper)
    string(APPEND flags " ${CMAKE_C_FLAGS_${upper}} ${CMAKE_CXX_FLAGS_${upper}}")
    get_target_property(lto_in_config ${target} INTERPROCEDURAL_OPTIMIZATION_${upper})
    if(lto_in_config)
      set(lto ON)
    endif()
  endforeach()
  if(flags MATCHES "-flto")
    set(lto ON)
  endif()
  set(lto "${lto}" PARENT_SCOPE)
endfunction()

# Sets `plugin_can_repair` to whether the plugin is in every step that loads these targets' profile.
function(_sprof_check_links)
  set(plugin_can_repair ON PARENT_SCOPE)
  foreach(target IN LISTS ARGN)
    _sprof_check_lto(${target})
    if(lto)
      _sprof_check_linker(${target})
      if(NOT lld_fits)
        set(plugin_can_repair OFF PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
endfunction()

function(_sprof_add_plugin target)
  _sprof_compile_options(${target} "-fpass-plugin=${SPROF_PLUGIN}")
  _sprof_check_linker(${target})
  if(lld_fits)
    _sprof_link_options(${target}
      "LINKER:--load-pass-plugin=${SPROF_PLUGIN}" "LINKER:-mllvm=-load=${SPROF_PLUGIN}")
  endif()
  # The call of _sprof_repair_in_plugin may come from a directory that has not found the package.
  set_target_properties(${target} PROPERTIES SPROF_PLUGIN_IN_LINK "${lld_fits}")
  if(SPROF_PLUGIN_LLVM_MAJOR LESS 22)
    # These releases load a pass plugin only after they have read the options.
    set_target_properties(${target} PROPERTIES SPROF_EARLY_PLUGIN "${SPROF_PLUGIN}")
  endif()
endfunction()

# Has the plugin that _sprof_add_plugin added repair the profile too.
function(_sprof_repair_in_plugin target)
  get_property(early_plugin TARGET ${target} PROPERTY SPROF_EARLY_PLUGIN)
  if(early_plugin)
    _sprof_compile_options(${target} "-fplugin=${early_plugin}")
  endif()
  # Plain -mllvm would reach the assembler too, which has no plugin, as under -save-temps.
  _sprof_compile_options(${target} "SHELL:-Xclang -mllvm -Xclang -sprof-match")
  get_property(is_in_link TARGET ${target} PROPERTY SPROF_PLUGIN_IN_LINK)
  if(is_in_link)
    _sprof_link_options(${target} LINKER:-mllvm=-sprof-match)
  endif()
endfunction()

# Has the compiler load the sum of the inputs.
function(_sprof_load_profile target)
  _sprof_find_compiler()
  _sprof_merge(${target} ${ARGN})
  # Neither compiler lists a profile among an object's dependencies, and OBJECT_DEPENDS would tie
  # every target with the same source to it, the one that is to record it too.
  if(clang)
    _sprof_compile_options(${target} "SHELL:-Xclang \"-fdepfile-entry=${profile}\"")
    set(use "-fprofile-sample-use=${profile}")
  else()
    # A precompiled header must be included first. GCC puts this form after every plain -include.
    _sprof_compile_options(${target} "SHELL:-Xpreprocessor \"-include${profile}.h\"")
    set(use "-fauto-profile=${profile}")
  endif()
  _sprof_compile_options(${target} "${use}")
  _sprof_link_options(${target} "${use}")
endfunction()

function(sprof_use_profile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MATCH;PROBES;NO_PLUGIN" "PROFILE;RECORDINGS" "")
  if(arg_UNPARSED_ARGUMENTS OR (arg_PROFILE AND arg_RECORDINGS) OR NOT (arg_PROFILE OR arg_RECORDINGS))
    message(FATAL_ERROR "usage: sprof_use_profile({<target> | ALL} "
      "{PROFILE <file> | RECORDINGS <folder>} [MATCH] [PROBES] [NO_PLUGIN])")
  endif()
  get_filename_component(inputs "${arg_PROFILE}${arg_RECORDINGS}" ABSOLUTE)
  if(arg_RECORDINGS)
    set(folder "${inputs}")
    file(GLOB_RECURSE inputs RELATIVE "${folder}" CONFIGURE_DEPENDS "${folder}/[!.]*")
    list(FILTER inputs EXCLUDE REGEX "(^|/)\\.")
    list(TRANSFORM inputs PREPEND "${folder}/")
  endif()
  if(NOT inputs)
    message(FATAL_ERROR "sprof: there are no recordings in ${arg_RECORDINGS}")
  endif()
  list(GET inputs 0 first)
  set(probes ${arg_PROBES})
  if(NOT probes AND EXISTS "${first}")
    _sprof_detect_probes("${first}")
  endif()

  _sprof_find_compiler()
  _sprof_select_targets(${name})
  # Each release of clang needs its own plugin.
  string(REGEX MATCH "^[0-9]+" release "${CMAKE_${language}_COMPILER_VERSION}")
  if(SPROF_PLUGIN_${release})
    set(SPROF_PLUGIN "${SPROF_PLUGIN_${release}}")
    set(SPROF_PLUGIN_LLVM_MAJOR ${release})
  endif()
  set(plugin_fits OFF)
  set(plugin_can_repair OFF)
  if(clang AND SPROF_PLUGIN AND NOT arg_NO_PLUGIN AND release EQUAL SPROF_PLUGIN_LLVM_MAJOR)
    set(plugin_fits ON)
  endif()
  if(plugin_fits AND arg_MATCH)
    _sprof_check_links(${targets})
  endif()
  _sprof_check_match_tool()
  set(repair_target "")
  if(arg_MATCH AND NOT obstacle)
    set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
    _sprof_repair(${inputs})
    _sprof_wait_for_sources(${repair_target} ${targets})
    set(inputs "${repaired}")
    # ALL takes in a project's tests and tools, any of which would look like a generator.
    if(NOT plugin_can_repair OR NOT TARGET ${name})
      set_property(TARGET ${repair_target} PROPERTY SPROF_NEEDS_TOOL ON)
    endif()
  elseif(arg_MATCH AND plugin_can_repair)
    message(WARNING "sprof: ${obstacle}. So the plugin repairs the profile of ${name}, and misses a "
      "rename whose callers are in other files.")
  elseif(arg_MATCH)
    message(FATAL_ERROR "sprof: MATCH cannot repair the profile of ${name}: the plugin does not fit "
      "its compiler or linker, and ${obstacle}")
  endif()

  foreach(target IN LISTS targets)
    _sprof_locate_code(${target} ${probes})
    _sprof_load_profile(${target} ${inputs})
    if(plugin_fits)
      _sprof_add_plugin(${target})
    endif()
    if(arg_MATCH AND obstacle)
      _sprof_repair_in_plugin(${target})
    endif()
  endforeach()
endfunction()
