# The one argument parser. cmake_parse_arguments merges words that hold an unbalanced "[" or end in a
# backslash, and drops empty ones, so this one reads ARGV<n> by index.

# Parses the calling function's arguments: a name, then keywords.
#
#   _tandem_parse_arguments(<function> [OPTIONS <k>...] [ONE <k>...] [MANY <k>...]
#                           [REST <k>] [OPERAND <k> | OPERANDS <k>])
#
# REST takes all later words verbatim. OPERAND is the keyword under which to keep a word that follows the
# name, and OPERANDS keeps any number. An unknown keyword or a missing value is fatal. Sets:
#   arg_NAME
#   arg_<k>         TRUE for an option, else the value or a list of them; undefined if not given
#   arg_<k>_COUNT   and arg_<k>_1, arg_<k>_2, ...: the exact values, which a list cannot always hold
#   arg_KEYWORDS    those given, which _tandem_declare writes to the plan
#
# In a variant's build it returns from the calling function instead, which makes that function do nothing.
macro(_tandem_parse_arguments function)
  if(TANDEM_VARIANT_BUILD)
    return()
  endif()
  set(arg_FUNCTION ${function})
  cmake_parse_arguments(_spec "" "REST;OPERAND;OPERANDS" "OPTIONS;ONE;MANY" ${ARGN})
  # Spelt so that the macro's own ARGC is not substituted.
  set(_count_variable ARGC)
  set(_word_count "${${_count_variable}}")
  _tandem_parse_words()
endmacro()

# Stops with a message that names the call being parsed.
function(_tandem_fail)
  set(text "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE 0 ${last} 1)
    string(APPEND text "${ARGV${index}}")
  endforeach()
  message(FATAL_ERROR "${arg_FUNCTION}(${arg_NAME}): ${text}")
endfunction()

# Stops unless every value of <keyword> matches <pattern>. Values with generator expressions are left to the
# driver.
function(_tandem_check_values keyword pattern expected)
  if(NOT keyword IN_LIST arg_KEYWORDS)
    return()
  endif()
  foreach(index RANGE 1 ${arg_${keyword}_COUNT} 1)
    string(CONCAT value "${arg_${keyword}_${index}}")
    if(NOT value MATCHES "${pattern}" AND NOT value MATCHES "[$]<")
      _tandem_fail("${keyword} takes ${expected}, not '${value}'")
    endif()
  endforeach()
endfunction()

# Adds one value to a keyword, as if the user had written it. A keyword that the parser was not told of must
# be cleared first.
function(_tandem_append keyword value)
  string(ASCII 30 separator)
  if(value MATCHES "${separator}")
    _tandem_fail("a value of ${keyword} holds the byte 0x1E, which Tandem cannot pass on")
  endif()
  if(keyword IN_LIST arg_KEYWORDS)
    math(EXPR count "${arg_${keyword}_COUNT} + 1")
    set(arg_${keyword} "${arg_${keyword}};${value}" PARENT_SCOPE)
  else()
    set(count 1)
    set(arg_${keyword} "${value}" PARENT_SCOPE)
    list(APPEND arg_KEYWORDS ${keyword})
    set(arg_KEYWORDS "${arg_KEYWORDS}" PARENT_SCOPE)
  endif()
  set(arg_${keyword}_COUNT ${count} PARENT_SCOPE)
  set(arg_${keyword}_${count} "${value}" PARENT_SCOPE)
endfunction()

# Forgets a keyword, so that _tandem_append can replace its values.
macro(_tandem_clear keyword)
  list(REMOVE_ITEM arg_KEYWORDS ${keyword})
  unset(arg_${keyword})
  set(arg_${keyword}_COUNT 0)
endmacro()

# Sets <out> to a bracket argument that CMake reads back as exactly <value>.
function(_tandem_quote out value)
  set(equals "=")
  while("${value}]" MATCHES "]${equals}]")
    string(APPEND equals "=")
  endwhile()
  # CMake drops one newline after the opening bracket.
  if(value MATCHES "^\r?\n")
    string(PREPEND value "\n")
  endif()
  set(${out} "[${equals}[${value}]${equals}]" PARENT_SCOPE)
endfunction()

# Sets <out> to the given keywords and their exact values as CMake code, to pass them on to another function
# with cmake_language(EVAL CODE). Keywords that the user did not give are left out.
function(_tandem_forward out)
  set(code "")
  foreach(keyword IN LISTS ARGN)
    if(NOT keyword IN_LIST arg_KEYWORDS)
      continue()
    endif()
    string(APPEND code " ${keyword}")
    if(NOT keyword IN_LIST _spec_OPTIONS)
      foreach(index RANGE 1 ${arg_${keyword}_COUNT} 1)
        _tandem_quote(word "${arg_${keyword}_${index}}")
        string(APPEND code " ${word}")
      endforeach()
    endif()
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Takes no arguments, so that it sees the ARGV<n> of the function being parsed.
function(_tandem_parse_words)
  set(known "")
  list(APPEND known ${_spec_OPTIONS} ${_spec_ONE} ${_spec_MANY} ${_spec_REST})
  set(arg_KEYWORDS "")
  set(arg_NAME "")
  if(_word_count EQUAL 0 OR ARGV0 STREQUAL "" OR ARGV0 IN_LIST known)
    _tandem_fail("the first argument must be a name")
  endif()
  set(arg_NAME "${ARGV0}")

  set(keyword "${_spec_OPERAND}${_spec_OPERANDS}")
  set(needs_value FALSE)
  set(index 1)
  while(index LESS _word_count)
    # set() would take a word such as CACHE for one of its own keywords.
    string(CONCAT word "${ARGV${index}}")
    math(EXPR index "${index} + 1")
    if(word IN_LIST known AND NOT (_spec_REST AND keyword STREQUAL _spec_REST))
      _tandem_start_keyword()
    else()
      _tandem_check_value()
      _tandem_append(${keyword} "${word}")
      set(needs_value FALSE)
    endif()
  endwhile()
  if(needs_value)
    _tandem_fail("${keyword} needs a value")
  endif()

  foreach(keyword IN LISTS known _spec_OPERAND _spec_OPERANDS)
    unset(arg_${keyword} PARENT_SCOPE)
    set(arg_${keyword}_COUNT 0 PARENT_SCOPE)
  endforeach()
  foreach(keyword IN LISTS arg_KEYWORDS)
    set(arg_${keyword} "${arg_${keyword}}" PARENT_SCOPE)
    set(arg_${keyword}_COUNT ${arg_${keyword}_COUNT} PARENT_SCOPE)
    foreach(index RANGE 1 ${arg_${keyword}_COUNT} 1)
      set(arg_${keyword}_${index} "${arg_${keyword}_${index}}" PARENT_SCOPE)
    endforeach()
  endforeach()
  set(arg_NAME "${arg_NAME}" PARENT_SCOPE)
  set(arg_KEYWORDS "${arg_KEYWORDS}" PARENT_SCOPE)
endfunction()

# Part of _tandem_parse_words: `word` is a keyword.
macro(_tandem_start_keyword)
  if(needs_value)
    _tandem_fail("${keyword} needs a value")
  elseif(word IN_LIST _spec_ONE AND word IN_LIST arg_KEYWORDS)
    _tandem_fail("${word} is given twice")
  endif()
  string(CONCAT keyword "${word}")
  if(word IN_LIST _spec_OPTIONS)
    _tandem_append(${word} TRUE)
  elseif(NOT word STREQUAL "${_spec_REST}")
    set(needs_value TRUE)
  endif()
endmacro()

# Part of _tandem_parse_words: `word` is not a keyword, so `keyword` must have room for it.
function(_tandem_check_value)
  set(advice "")
  if(word IN_LIST known)
    message(WARNING "${arg_FUNCTION}(${arg_NAME}): ${word} comes after ${keyword}, so the program gets it as "
                    "an argument. Put ${keyword} last, or write $<1:${word}> if that is what you mean.")
  endif()
  if(keyword IN_LIST _spec_MANY AND NOT needs_value)
    # A list would swallow a misspelt keyword, except where capitals are usual.
    string(CONCAT previous "${arg_${keyword}_${arg_${keyword}_COUNT}}")
    if(NOT word MATCHES "^[A-Z][A-Z_][A-Z_]+$" OR previous MATCHES "^-"
       OR keyword MATCHES "^(COMPARE|CONFIGS|DEPENDS|LABELS|TRAIN|.*PATTERNS)$")
      return()
    endif()
    set(advice ". If it is a value of ${keyword}, write $<1:${word}>")
  elseif(NOT keyword STREQUAL "" AND (needs_value OR NOT keyword IN_LIST arg_KEYWORDS
                                      OR keyword MATCHES "^${_spec_REST}${_spec_OPERANDS}$"))
    return()
  endif()
  list(SORT known)
  list(JOIN known ", " known)
  _tandem_fail("unknown keyword '${word}'; choose from: ${known}${advice}")
endfunction()
