# Included at the start of a variant's project() calls. A project that sets CMAKE_PROJECT_TOP_LEVEL_INCLUDES
# itself, as for Conan, hides the cache entry, and with it the driver's scripts.
list(APPEND CMAKE_PROJECT_TOP_LEVEL_INCLUDES ${_TANDEM_INCLUDES})
list(REMOVE_DUPLICATES CMAKE_PROJECT_TOP_LEVEL_INCLUDES)

if(_TANDEM_USERS_INCLUDE)
  include("${_TANDEM_USERS_INCLUDE}")
endif()

# Older versions do not know that list.
get_property(_tandem_included GLOBAL PROPERTY _TANDEM_INCLUDED)
if(CMAKE_VERSION VERSION_LESS 3.24 AND NOT _tandem_included)
  set_property(GLOBAL PROPERTY _TANDEM_INCLUDED TRUE)
  foreach(script IN LISTS _TANDEM_INCLUDES)
    include("${script}")
  endforeach()
endif()
