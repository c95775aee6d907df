// The plug-in's settings, which plugin.cpp takes from the command line.
#ifndef OSCAR_COMPILER_SWITCHES_H
#define OSCAR_COMPILER_SWITCHES_H

namespace oscar {

struct Switches {
#define SWITCH(identifier, name, help) bool identifier;
#include "switches.def"
#undef SWITCH
};

}  // namespace oscar

#endif
