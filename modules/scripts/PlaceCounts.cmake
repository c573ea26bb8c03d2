# Run by the build before a target is compiled with a GCC profile. Copies each object's counts beside it.
#   ORDER   a file with one list: a hash, the target, the profile's folder, and then the objects
#   STAMP   written at the end
#
# A file of the profile is named after its object's path, with # for each slash. That path can differ here: it
# holds the configuration, the place of the project in a larger one, and the whole path of a source outside
# the project. So an object gets the file of its target whose name ends most like its own.

cmake_minimum_required(VERSION 3.22)

# Sets <out> to how many parts at the ends of the two names are equal.
function(count_common_end out first second)
  string(REPLACE "#" ";" first "${first}")
  string(REPLACE "#" ";" second "${second}")
  list(REVERSE first)
  list(REVERSE second)
  set(count 0)
  foreach(part IN ZIP_LISTS first second)
    if(NOT "${part_0}" STREQUAL "${part_1}")
      break()
    endif()
    math(EXPR count "${count} + 1")
  endforeach()
  set(${out} ${count} PARENT_SCOPE)
endfunction()

# Sets `fitting` to the name that suits the counts at <place> best, and `fit` to how well.
function(find_fitting place)
  string(REPLACE "/" "#" own "${place}")
  cmake_path(GET place FILENAME base)
  set(fit 0)
  set(fitting "")
  foreach(name IN LISTS "names_${base}")
    count_common_end(common "${own}" "${name}")
    string(LENGTH "${name}" size)
    math(EXPR score "1000 * ${common} - ${size}")
    if(score GREATER fit)
      set(fit ${score})
      set(fitting "${name}")
    endif()
  endforeach()
  set(fit ${fit} PARENT_SCOPE)
  set(fitting "${fitting}" PARENT_SCOPE)
endfunction()

# Does the whole job.
function(place_counts)
  file(READ "${ORDER}" objects)
  list(POP_FRONT objects hash target profile)
  string(REGEX REPLACE "[][*?]" "[\\0]" pattern "${profile}")
  file(GLOB names RELATIVE "${profile}" "${pattern}/*.gcda")
  foreach(name IN LISTS names)
    # A very long name has lost its start, and with it the target.
    string(FIND "${name}" "CMakeFiles#${target}.dir#" own)
    if(own GREATER_EQUAL 0 OR NOT name MATCHES "CMakeFiles#")
      string(REGEX REPLACE ".*#" "" base "${name}")
      list(APPEND "names_${base}" "${name}")
    endif()
  endforeach()

  list(FILTER objects INCLUDE REGEX "[.]o(bj)?$")
  list(TRANSFORM objects REPLACE "[.]o(bj)?$" ".gcda" OUTPUT_VARIABLE places)
  # A new source must not take the counts of a namesake in another folder.
  foreach(place IN LISTS places)
    find_fitting("${place}")
    string(SHA1 key "${fitting}")
    if(NOT fit LESS_EQUAL best_${key})
      set(best_${key} ${fit})
      set(place_${key} "${place}")
    endif()
    file(REMOVE "${place}")
  endforeach()
  foreach(name IN LISTS names)
    string(SHA1 key "${name}")
    if(DEFINED place_${key})
      cmake_path(GET place_${key} PARENT_PATH folder)
      file(MAKE_DIRECTORY "${folder}")
      file(COPY_FILE "${profile}/${name}" "${place_${key}}") # cmake-lint: disable=E1126
    endif()
  endforeach()
  file(WRITE "${STAMP}" "${hash}\n")
endfunction()

place_counts()
