#include "io/picture/gif.hpp"

#include <fmt/core.h>
#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "io/picture/palette.hpp"
#include "io/text/output_file.hpp"

namespace surfheat {
namespace {

/// The last place in the palette is transparent, and marks a pixel that has not changed.
constexpr std::uint8_t unchanged = 255;

/// Encodes into memory, from where the bytes can be taken as they come.
class Encoder {
 public:
  Encoder(int width, int height, const std::vector<Rgba>& colours)
      : gif_(EGifOpen(&bytes_, append_bytes, nullptr)) {
    check(gif_ != nullptr ? GIF_OK : GIF_ERROR);
    std::array<GifColorType, 256> table{};
    std::ranges::transform(colours, table.begin(), [](Rgba colour) {
      return GifColorType{colour.red, colour.green, colour.blue};
    });
    const ColorMapObject map{.ColorCount = 256, .BitsPerPixel = 8, .Colors = table.data()};
    EGifSetGifVersion(gif_.get(), true);
    check(EGifPutScreenDesc(gif_.get(), width, height, 8, 0, &map));
    loop_for_ever();
  }

  void add_frame(std::vector<std::uint8_t> indices, int hundredths) {
    const GraphicsControlBlock control{
        .DisposalMode = DISPOSE_DO_NOT, .DelayTime = hundredths, .TransparentColor = unchanged};
    std::array<GifByteType, 4> block{};
    EGifGCBToExtension(&control, block.data());
    check(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, block.size(), block.data()));
    check(EGifPutImageDesc(gif_.get(), 0, 0, gif_->SWidth, gif_->SHeight, false, nullptr));
    check(EGifPutLine(gif_.get(), indices.data(), static_cast<int>(indices.size())));
  }

  /// Adds the last bytes.
  void close() { gif_.reset(); }

  std::string take_bytes() { return std::exchange(bytes_, {}); }

 private:
  struct Close {
    void operator()(GifFileType* gif) const { EGifCloseFile(gif, nullptr); }
  };

  static int append_bytes(GifFileType* gif, const GifByteType* bytes, int count) {
    static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
    return count;
  }

  void check(int status) const {
    if (status != GIF_OK) {
      throw std::runtime_error(fmt::format("cannot make a GIF: giflib's error {}",
                                           gif_ ? gif_->Error : E_GIF_ERR_NOT_ENOUGH_MEM));
    }
  }

  void loop_for_ever() {
    constexpr std::string_view application = "NETSCAPE2.0";
    constexpr std::array<GifByteType, 3> endless{1, 0, 0};
    check(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
    check(EGifPutExtensionBlock(gif_.get(), application.size(), application.data()));
    check(EGifPutExtensionBlock(gif_.get(), endless.size(), endless.data()));
    check(EGifPutExtensionTrailer(gif_.get()));
  }

  std::string bytes_;
  std::unique_ptr<GifFileType, Close> gif_;
};

/// From the first frame, the last, and a few between.
Palette palette_for(const Film& film, const RgbaImage& first) {
  const std::size_t last = film.frame_count - 1;
  const std::size_t more = std::min<std::size_t>(last, 8);
  Palette::Census census;
  census.add(first);
  for (std::size_t i = 1; i <= more; ++i) {
    // Closer together at the start, where diffusion changes most.
    census.add(film.frame(std::max(i, last * i * i / (more * more))));
  }
  return {census, first.pixels.front(), unchanged};
}

}  // namespace

void write_gif(const std::filesystem::path& file, const Film& film) {
  const RgbaImage first = film.frame(0);
  Palette palette = palette_for(film, first);
  const int hundredths = static_cast<int>(std::lround(100 / film.frames_per_second));
  write_in_pieces(file, [&](OutputFile& output) {
    Encoder encoder(first.width, first.height, palette.colours());
    std::vector<std::uint8_t> shown(first.pixels.size(), unchanged);
    for (std::size_t frame = 0; frame < film.frame_count; ++frame) {
      std::vector<std::uint8_t> changes =
          frame == 0 ? palette.indices(first) : palette.indices(film.frame(frame));
      for (std::size_t i = 0; i < changes.size(); ++i) {
        if (std::exchange(shown[i], changes[i]) == changes[i]) {
          changes[i] = unchanged;
        }
      }
      encoder.add_frame(std::move(changes),
                        frame + 1 < film.frame_count ? hundredths : std::max(hundredths, 100));
      output.write(encoder.take_bytes());
    }
    encoder.close();
    output.write(encoder.take_bytes());
  });
}

}  // namespace surfheat
