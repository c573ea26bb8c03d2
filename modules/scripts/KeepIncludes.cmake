# Included at the start of a variant's project() calls. A project that sets CMAKE_PROJECT_TOP_LEVEL_INCLUDES
# itself, as for Conan, hides the cache entry, and with it the driver's scripts.
list(APPEND CMAKE_PROJECT_TOP_LEVEL_INCLUDES ${_TANDEM_INCLUDES})
list(REMOVE_DUPLICATES CMAKE_PROJECT_TOP_LEVEL_INCLUDES)
