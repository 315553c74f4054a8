#include "analysis/picture/lettering.hpp"

#include <ft2build.h>
#include FT_FREETYPE_H

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "analysis/picture/canvas.hpp"

// A TrueType file is built into the program, so that it needs no font where it runs.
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
namespace {

/// In ems.
constexpr double digit_height = 0.73;

void check(FT_Error error) {
  if (error != 0) {
    throw std::runtime_error("cannot draw text: FreeType's error " + std::to_string(error));
  }
}

/// Takes the first letter off `text`. Malformed UTF-8 gives some wrong letter, and no worse.
char32_t take_letter(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const int ones = std::countl_one(lead);
  const std::size_t size = std::min<std::size_t>(std::clamp(ones, 1, 4), text.size());
  char32_t letter = lead & (0x7fU >> ones);
  for (const char byte : text.substr(1, size - 1)) {
    letter = letter << 6U | (byte & 0x3fU);
  }
  text.remove_prefix(size);
  return std::max(letter, U' ');
}

/// In ems.
struct Line {
  struct Glyph {
    FT_UInt index = 0;
    double start = 0;
  };

  std::vector<Glyph> glyphs;
  double length = 0;
};

Line set_line(FT_Face face, std::string_view text) {
  FT_Set_Transform(face, nullptr, nullptr);
  const double em = face->units_per_EM;
  Line line;
  while (!text.empty()) {
    const FT_UInt index = FT_Get_Char_Index(face, take_letter(text));
    FT_Vector kerning{};
    if (!line.glyphs.empty()) {
      check(FT_Get_Kerning(face, line.glyphs.back().index, index, FT_KERNING_UNSCALED, &kerning));
    }
    line.length += static_cast<double>(kerning.x) / em;
    line.glyphs.push_back({index, line.length});
    check(FT_Load_Glyph(face, index, FT_LOAD_NO_SCALE));
    line.length += static_cast<double>(face->glyph->metrics.horiAdvance) / em;
  }
  return line;
}

/// FreeType counts in 64ths of a pixel.
FT_Pos to_fixed(double pixels) {
  return std::lround(64 * pixels);
}

/// With its origin at x and y, which may lie between pixels.
void draw_glyph(RgbaImage& image, FT_Face face, FT_UInt index, double x, double y, bool upward,
                Rgba ink) {
  constexpr FT_Fixed one = 1 << 16;
  FT_Matrix turn = upward ? FT_Matrix{0, -one, one, 0} : FT_Matrix{one, 0, 0, one};
  FT_Vector shift{to_fixed(x - std::floor(x)), -to_fixed(y - std::floor(y))};
  FT_Set_Transform(face, &turn, &shift);
  check(FT_Load_Glyph(face, index, FT_LOAD_RENDER | FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP));
  const FT_Bitmap& cover = face->glyph->bitmap;
  const int left = static_cast<int>(std::floor(x)) + face->glyph->bitmap_left;
  const int top = static_cast<int>(std::floor(y)) - face->glyph->bitmap_top;
  for (int row = 0; std::cmp_less(row, cover.rows); ++row) {
    for (int column = 0; std::cmp_less(column, cover.width); ++column) {
      paint_pixel(image, left + column, top + row, ink,
                  cover.buffer[row * cover.pitch + column] / 255.0);
    }
  }
}

}  // namespace

struct Lettering::Font {
  /// It owns the face too.
  std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> library{nullptr, FT_Done_FreeType};
  FT_Face face = nullptr;
};

Lettering::Lettering(Rgba ink) : font_(std::make_unique<Font>()), ink_(ink) {
  FT_Library library = nullptr;
  check(FT_Init_FreeType(&library));
  font_->library.reset(library);
  const std::span<const unsigned char> file(surfheat_font_begin, surfheat_font_end);
  check(
      FT_New_Memory_Face(library, file.data(), static_cast<FT_Long>(file.size()), 0, &font_->face));
}

Lettering::~Lettering() = default;

double Lettering::length(std::string_view text) const {
  return set_line(font_->face, text).length;
}

void Lettering::draw(RgbaImage& image, std::string_view text, const TextPlace& place) const {
  const Line line = set_line(font_->face, text);
  const double size = line.length * place.size > place.room ? place.room / line.length : place.size;
  if (size < 1) {
    return;
  }
  check(FT_Set_Char_Size(font_->face, 0, to_fixed(size), 72, 72));
  // A baseline between pixels would blur the foot of every letter.
  const double baseline = std::round((place.upward ? place.x : place.y) + size * digit_height / 2);
  for (const Line::Glyph& glyph : line.glyphs) {
    const double along = (glyph.start - place.anchor * line.length) * size;
    draw_glyph(image, font_->face, glyph.index, place.upward ? baseline : place.x + along,
               place.upward ? place.y - along : baseline, place.upward, ink_);
  }
}

}  // namespace surfheat
