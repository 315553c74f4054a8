#include "analysis/picture/font_data.hpp"

// The assembler copies the file that CMake found, which is far quicker than compiling it as an
// array.
asm(".pushsection .rodata\n"
    "surfheat_font_begin:\n"
    ".incbin \"" SURFHEAT_FONT
    "\"\n"
    "surfheat_font_end:\n"
    ".popsection\n");

extern "C" const unsigned char surfheat_font_begin[];
extern "C" const unsigned char surfheat_font_end[];

namespace surfheat {

std::span<const unsigned char> font_data() {
  return {surfheat_font_begin, surfheat_font_end};
}

}  // namespace surfheat
