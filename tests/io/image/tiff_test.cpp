// TIFF stacks, laid out here byte by byte, after TIFF 6.0 and BigTIFF.

#include <map>

#include "io/text/gzip.hpp"
#include "tests/io/image/reading.hpp"

namespace surfheat::test {
namespace {

struct TiffFile {
  std::endian order = std::endian::little;
  bool big = false;
  /// Tags of one number: width, height, bits, compression, black is zero, and dots per inch.
  std::map<int, double> tags{{256, 4}, {257, 3}, {258, 8}, {259, 1}, {262, 1}, {296, 2}};
  std::string description;
  std::vector<std::string> pages{stored<std::uint8_t>(counting(12)),
                                 stored<std::uint8_t>(counting(12, 13))};

  std::string offset(std::size_t value) const {
    const Values values{static_cast<double>(value)};
    return big ? stored<std::uint64_t>(values, order) : stored<std::uint32_t>(values, order);
  }

  /// Each page is its pixels, its long values, and then its directory.
  std::string bytes() const {
    std::string file = (order == std::endian::little ? "II" : "MM") +
                       stored<std::uint16_t>(big ? Values{43, 8, 0} : Values{42}, order);
    const std::size_t word = offset(0).size();
    std::size_t link = file.size();
    file += offset(0);
    for (const std::string& pixels : pages) {
      std::map<int, double> numbers = tags;
      numbers[tags.contains(322) ? 324 : 273] = static_cast<double>(file.size());
      numbers[tags.contains(322) ? 325 : 279] = static_cast<double>(pixels.size());
      file += pixels;
      std::map<int, std::string> entries;
      const auto add = [&](int tag, double type, std::size_t count, std::string value) {
        if (value.size() > word) {
          file += value;
          value = offset(file.size() - value.size());
        }
        value.resize(word);
        entries[tag] = stored<std::uint16_t>({1.0 * tag, type}, order) + offset(count) + value;
      };
      for (const auto& [tag, number] : numbers) {
        add(tag, 4, 1, stored<std::uint32_t>({number}, order));
      }
      add(270, 2, description.size() + 1, description + '\0');
      add(282, 5, 1, stored<std::uint32_t>({4, 1}, order));
      add(283, 5, 1, stored<std::uint32_t>({2, 1}, order));
      file.replace(link, word, offset(file.size()));
      file += big ? offset(entries.size())
                  : stored<std::uint16_t>({static_cast<double>(entries.size())}, order);
      for (const auto& entry : entries) {
        file += entry.second;
      }
      link = file.size();
      file += offset(0);
    }
    return file;
  }
};

std::string ome(const std::string& attributes) {
  return R"(<?xml version="1.0"?><OME><Image Name="a"><Pixels ID="Pixels:0" SizeX="4" SizeY="3" )" +
         attributes + "><TiffData/></Pixels></Image></OME>";
}

class Tiff : public Reading {
 protected:
  Image read_file() { return read("Größe 肝.TIF", file.bytes()); }
  Image described(const std::string& description) {
    file.description = description;
    return read_file();
  }
  ::testing::AssertionResult refused_with(const std::string& description,
                                          std::initializer_list<std::string_view> parts) {
    file.description = description;
    return refused("a.tif", file.bytes(), parts);
  }

  TiffFile file;
};

TEST_F(Tiff, EveryLayoutGivesTheSameValues) {
  file.tags[258] = 32;
  for (int variant = 0; variant < 8; ++variant) {
    file.order = (variant & 1) != 0 ? std::endian::big : std::endian::little;
    file.big = (variant & 2) != 0;
    const bool packed = (variant & 4) != 0;
    file.tags[259] = packed ? 8 : 1;
    for (int page = 0; page < 2; ++page) {
      const std::string pixels = stored<std::uint32_t>(counting(12, 70000 + 12 * page), file.order);
      file.pages[page] = packed ? deflated(pixels, DeflateWrapper::zlib) : pixels;
    }
    const Image image = read_file();
    EXPECT_EQ(image.grid.size, (std::array{4, 3, 2}));
    EXPECT_EQ(values_of(image), counting(24, 70000)) << variant;
  }
}

TEST_F(Tiff, ReadsBitsTilesAndRealNumbers) {
  file.tags[258] = 1;
  file.pages = {"\x8f\x60\x10"};
  EXPECT_EQ(values_of(read_file()), (Values{1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1}));
  file.tags[258] = 32;
  file.tags[339] = 3;
  file.tags[322] = file.tags[323] = 16;
  file.pages = {stored<float>(counting(256, -0.5))};
  EXPECT_EQ(values_of(read_file()),
            (Values{-0.5, 0.5, 1.5, 2.5, 15.5, 16.5, 17.5, 18.5, 31.5, 32.5, 33.5, 34.5}));
}

TEST_F(Tiff, DotsPerInchNeverCount) {
  for (const std::string& description :
       {std::string(), std::string("ImageJ=1.53\nimages=2\nslices=2\n"),
        std::string("ImageJ=1.53\nimages=2\nunit=inch\n"),
        std::string("ImageJ=1.53\nimages=2\nunit=pixel\nspacing=2\n"), ome(R"(SizeZ="2")"),
        std::string(R"({"shape": [1, 2, 3, 4]})")}) {
    const Image image = described(description);
    EXPECT_FALSE(image.has_spacing) << description;
    EXPECT_EQ(image.unit, std::nullopt);
    EXPECT_TRUE(same_grid(image.grid, {{4, 3, 2}}));
  }
}

TEST_F(Tiff, ImageJAndOmeGiveSpacingAndUnit) {
  const std::string imagej = "ImageJ=1.53\nimages=2\nslices=2\n";
  const std::string sizes = R"(SizeZ="2" SizeC="1" PhysicalSizeX="0.25" PhysicalSizeY='0.5' )";
  for (const std::string& description :
       {imagej + "unit=micron\nspacing=3\n", imagej + "unit=\\u00B5m\r\nspacing=3.0\r\n",
        imagej + "unit=um\nzunit=nm\nspacing=3000\n", ome(sizes + R"(PhysicalSizeZ="3")"),
        ome(sizes +
            R"(PhysicalSizeXUnit="&#181;m" PhysicalSizeZ="3e-3" PhysicalSizeZUnit="mm")")}) {
    const Image image = described(description);
    EXPECT_TRUE(image.has_spacing) << description;
    EXPECT_EQ(image.unit, LengthUnit::um);
    EXPECT_TRUE(same_grid(image.grid, {{4, 3, 2}, {}, {{{0.25, 0, 0}, {0, 0.5, 0}, {0, 0, 3}}}}));
  }
  EXPECT_EQ(notices.warnings, "");
  EXPECT_FALSE(described(ome(sizes)).has_spacing);
  EXPECT_EQ(described(imagej + "unit=nm\n").grid.axes[2].z, 1);
  EXPECT_TRUE(mentions(notices.warnings, {"no slice spacing", "1 nm"}));
}

TEST_F(Tiff, ChannelsAndTimesAreNotSlices) {
  EXPECT_TRUE(refused_with("ImageJ=1.53\nimages=2\nframes=2\n", {"hyperstack", "2 times"}));
  EXPECT_EQ(described("ImageJ=1.11a\nimages=2\nchannels=2\nspacing=3\n").grid.size[2], 2);
  EXPECT_TRUE(mentions(notices.warnings, {"marked as channels"}));
  file.pages.resize(4, file.pages[0]);
  EXPECT_TRUE(refused_with("ImageJ=1.53\nimages=4\nchannels=2\nslices=2\nspacing=3\n",
                           {"2 channels", "2 slices"}));
  EXPECT_TRUE(refused_with(ome(R"(SizeZ="2" SizeT="2" PhysicalSizeZ="1")"), {"2 times"}));
  EXPECT_TRUE(refused_with(ome(R"(SizeZ="2")") + ome(R"(SizeZ="2")"), {"2 OME images"}));
  EXPECT_TRUE(refused_with(R"({"shape": [2, 2, 3, 4]})", {"hyperstack"}));
  EXPECT_TRUE(refused_with(R"({"shape": [4, 3, 4], "axes": "TYX"})", {"4 times"}));
  file.tags[277] = 3;
  EXPECT_TRUE(refused_with("", {"3 values a voxel"}));
}

TEST_F(Tiff, ImageJMayListOnlyTheFirstSlice) {
  file.pages = {stored<std::uint8_t>(counting())};
  EXPECT_EQ(values_of(described("ImageJ=1.53\nimages=2\nslices=2\n")), counting());
  EXPECT_EQ(values_of(described(R"({"shape": [2, 3, 4], "truncated": true})")), counting());
  EXPECT_TRUE(refused_with("ImageJ=1.53\nimages=200\nslices=200\n", {"truncated"}));
}

TEST_F(Tiff, ShortFilesAreRefused) {
  expect_no_partial_image("a.tif", file.bytes());
  file.big = true;
  expect_no_partial_image("a.tif", file.bytes());
  EXPECT_TRUE(refused_with(ome(R"(SizeZ="3")"), {"3 slices", "2 pages"}));
  file.tags[256] = file.tags[257] = 50000;
  EXPECT_TRUE(refused_with("", {"truncated"}));
  file = {};
  file.tags[259] = 8;
  file.pages = {deflated(file.pages[0].substr(1), DeflateWrapper::zlib)};
  file.tags[257] = 30;
  EXPECT_TRUE(refused_with("", {"truncated"}));
}

}  // namespace
}  // namespace surfheat::test
