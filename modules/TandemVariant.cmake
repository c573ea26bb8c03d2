# tandem_add_variant: a named version of the project to compare. docs/reference.md describes the keywords.

# Sets variant_options, variant_one and variant_many to the keywords, for any function that defines a variant.
macro(_tandem_variant_keywords)
  set(variant_options AT_BASELINE)
  set(variant_one GIT_REF SOURCE_DIR BUILD_DIR BUILD_TYPE C_COMPILER CXX_COMPILER)
  set(variant_many "CACHE;ENVIRONMENT;FLAGS;LAUNCHER;LINK_FLAGS")
endmacro()

# Refuses combinations of those keywords that cannot work.
function(_tandem_check_variant)
  set(places "")
  foreach(keyword IN ITEMS AT_BASELINE GIT_REF SOURCE_DIR BUILD_DIR)
    if(keyword IN_LIST arg_KEYWORDS)
      list(APPEND places ${keyword})
    endif()
  endforeach()
  if(places MATCHES ";")
    list(JOIN places " and " places)
    _tandem_fail("${places} each say where the code comes from; keep one")
  endif()
  foreach(keyword IN ITEMS C_COMPILER CXX_COMPILER FLAGS LINK_FLAGS CACHE)
    if(DEFINED arg_BUILD_DIR AND keyword IN_LIST arg_KEYWORDS)
      _tandem_fail("${keyword} cannot change a BUILD_DIR, which is used as it is; use SOURCE_DIR instead")
    endif()
  endforeach()
  _tandem_check_values(CACHE "^[^=]+=" "<name>=<value>")
  _tandem_check_values(ENVIRONMENT "^[^=]+=" "<name>=<value>")
endfunction()

# Declares a variant. Nothing is built until a test compares it.
function(tandem_add_variant)
  _tandem_variant_keywords()
  _tandem_parse_arguments(tandem_add_variant OPTIONS ${variant_options} ONE FROM ${variant_one}
                          MANY ${variant_many})
  _tandem_check_variant()
  if(DEFINED arg_FROM)
    _tandem_require(FROM variant "${arg_FROM}")
  endif()
  _tandem_declare(variant)
endfunction()
