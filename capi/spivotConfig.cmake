# Defines the targets spivot::spivot, the shared library, and spivot::static.
get_filename_component(spivot_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET spivot::spivot)
  add_library(spivot::spivot SHARED IMPORTED)
  set_target_properties(spivot::spivot PROPERTIES
    IMPORTED_LOCATION "${spivot_PREFIX}/lib/libspivot.so.1"
    IMPORTED_SONAME libspivot.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${spivot_PREFIX}/include")
  add_library(spivot::static STATIC IMPORTED)
  set_target_properties(spivot::static PROPERTIES
    IMPORTED_LOCATION "${spivot_PREFIX}/lib/libspivot.a"
    INTERFACE_INCLUDE_DIRECTORIES "${spivot_PREFIX}/include"
    INTERFACE_LINK_LIBRARIES "m;dl;pthread")
endif()
