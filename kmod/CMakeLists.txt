# DKMS builds the module. `cmake --install` puts its sources in place only if this component is named.
set(component COMPONENT dkms EXCLUDE_FROM_ALL)
install(FILES Kbuild dkms.conf device.c oscar_uapi.h view.c view.h
        DESTINATION src/oscar-${PROJECT_VERSION} ${component})
install(FILES 60-oscar.rules DESTINATION lib/udev/rules.d ${component})
install(FILES modules-load.conf DESTINATION lib/modules-load.d RENAME oscar.conf ${component})
