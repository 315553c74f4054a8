// DICOM, from files laid out here byte by byte, after PS3.5 and PS3.10.

#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <map>

#include "io/text/isolated.hpp"
#include "mesh/mask/cube_patterns.hpp"
#include "tests/io/image/reading.hpp"

namespace surfheat::test {
namespace {

const std::string implicit_syntax = "1.2.840.10008.1.2";
const std::string explicit_syntax = "1.2.840.10008.1.2.1";
const std::string big_endian_syntax = "1.2.840.10008.1.2.2";
const std::string rle_syntax = "1.2.840.10008.1.2.5";
constexpr std::uint32_t pixel_data = 0x7fe00010;
constexpr std::uint32_t position = 0x00200032;
constexpr double undefined = 0xffffffff;

struct Element {
  std::string representation;
  std::string value;
  bool delimited = false;
};

struct Encoder {
  std::string syntax = explicit_syntax;

  std::endian order() const {
    return syntax == big_endian_syntax ? std::endian::big : std::endian::little;
  }
  std::string shorts(const Values& values) const { return stored<std::int16_t>(values, order()); }
  std::string marker(double element, double length) const {
    return stored<std::uint16_t>({0xfffe, element}, order()) +
           stored<std::uint32_t>({length}, order());
  }
  std::string item(const std::string& content, bool delimited = false) const {
    return delimited ? marker(0xe000, undefined) + content + marker(0xe00d, 0)
                     : marker(0xe000, static_cast<double>(content.size())) + content;
  }

  std::string elements(const std::map<std::uint32_t, Element>& all) const {
    std::string bytes;
    for (const auto& [tag, element] : all) {
      const std::string& form = element.representation;
      const std::string value =
          element.value + std::string(element.value.size() % 2, form == "UI" ? '\0' : ' ');
      const Values length{element.delimited ? undefined : static_cast<double>(value.size())};
      bytes += stored<std::uint16_t>({1.0 * (tag >> 16), 1.0 * (tag & 0xffff)}, order());
      if (syntax == implicit_syntax) {
        bytes += stored<std::uint32_t>(length);
      } else if (form == "SQ" || form[0] == 'O') {
        bytes += form + shorts({0}) + stored<std::uint32_t>(length, order());
      } else {
        bytes += form + stored<std::uint16_t>(length, order());
      }
      bytes += value;
      bytes += element.delimited ? marker(0xe0dd, 0) : "";
    }
    return bytes;
  }
};

/// Slice k of a sagittal series of 4 x 3 pixels, whose values count on from 12 k + 1.
struct DicomFile {
  explicit DicomFile(int k, const std::string& syntax = explicit_syntax) : encoder{syntax} {
    const auto number = [&](double value) { return Element{"US", encoder.shorts({value})}; };
    // A reference to another image, which must not be taken for this one's position.
    const std::string decoy =
        encoder.item(encoder.elements({{position, {"DS", R"(0\0\0)"}}}), true);
    elements = {{0x00080060, {"CS", "CT"}},
                {0x00081140, {"SQ", decoy, true}},
                {0x00180050, {"DS", "5"}},
                {0x0020000e, {"UI", "1.2.3"}},
                {position, {"DS", fmt::format(R"({}\+20\ 30)", 10 - 2.5 * k)}},
                {0x00200037, {"DS", R"(0\1\0\0\0\-1)"}},
                {0x00280002, number(1)},
                {0x00280010, number(3)},
                {0x00280011, number(4)},
                {0x00280030, {"DS", R"(0.5\0.75)"}},
                {0x00280100, number(16)},
                {0x00280101, number(12)},
                {0x00280103, number(1)},
                {pixel_data, {"OW", encoder.shorts(counting(12, 12 * k + 1))}}};
  }

  std::string bytes() const {
    return std::string(128, '\0') + "DICM" +
           Encoder{}.elements(
               {{0x00020002, {"UI", storage_class}}, {0x00020010, {"UI", encoder.syntax}}}) +
           encoder.elements(elements);
  }

  Encoder encoder;
  std::string storage_class = "1.2.840.10008.5.1.4.1.1.2";
  std::map<std::uint32_t, Element> elements;
};

/// A run-length frame of values below 256: a run of zero high bytes, and the low bytes as they are.
std::string rle_frame(const Values& values) {
  Values header(16);
  header[0] = 2;
  header[1] = 64;
  header[2] = 66;
  return stored<std::uint32_t>(header) + stored<std::int8_t>({-11, 0, 11}) +
         stored<std::uint8_t>(values) + '\0';
}

const ImageGrid sagittal_grid{
    {4, 3, 4}, {10, 20, 30}, {{{0, 0.75, 0}, {0, 0, -0.5}, {-2.5, 0, 0}}}};

class Dicom : public Reading {
 protected:
  void make_series(const std::string& syntax) {
    slices.clear();
    for (int k = 0; k < 4; ++k) {
      slices.emplace_back(k, syntax);
    }
  }

  Image read_series() {
    for (std::size_t k = 0; k < slices.size(); ++k) {
      folder.write(names.at(k), slices[k].bytes());
    }
    return read(folder / "série");
  }

  ::testing::AssertionResult series_refused(std::initializer_list<std::string_view> parts) {
    return refuses([&] { read_series(); }, parts);
  }

  void SetUp() override { make_series(explicit_syntax); }

  const std::array<std::string, 4> names{"série/IM2", "série/IM10.DCM", "série/IM3", "série/IM1"};
  std::vector<DicomFile> slices;
};

TEST_F(Dicom, SlicesAreSortedByPositionInEveryTransferSyntax) {
  for (const std::string& syntax :
       {explicit_syntax, implicit_syntax, big_endian_syntax, rle_syntax}) {
    make_series(syntax);
    for (int k = 0; syntax == rle_syntax && k < 4; ++k) {
      const Encoder encoder;
      slices[k].elements[pixel_data] = {
          "OB", encoder.item("") + encoder.item(rle_frame(counting(12, 12 * k + 1))), true};
    }
    const Image image = read_series();
    EXPECT_TRUE(same_grid(image.grid, sagittal_grid)) << syntax;
    EXPECT_EQ(values_of(image), counting(48)) << syntax;
    EXPECT_EQ(image.unit, LengthUnit::mm);
  }
  EXPECT_EQ(notices.notes + notices.warnings, "");
}

TEST_F(Dicom, DamagedCompressedPixelsAreRefused) {
  for (const char* syntax : {"5", "4.50", "4.70", "4.80", "4.90", "4.999"}) {
    slices[2] = DicomFile(2, explicit_syntax.substr(0, explicit_syntax.size() - 1) + syntax);
    const Encoder encoder;
    slices[2].elements[pixel_data] = {
        "OB", encoder.item("") + encoder.item("\xff\xd8" + std::string(98, 'x')), true};
    EXPECT_TRUE(series_refused({"IM3", "corrupt"})) << syntax;
  }
}

TEST(Isolated, ACrashIsTheRefusalOfItsFileAndNoMore) {
  const std::vector<std::filesystem::path> files{"whole", "damaged", "unread"};
  std::string answers;
  const auto read = [](std::size_t i, const IsolatedChild& child) {
    std::fputs("words", stderr);
    child.send(IsolatedChild::printed());
    if (i == 1) {
      std::abort();
    }
  };
  const auto use = [&](std::size_t /*file*/, IsolatedParts parts) { answers += parts[0]; };
  EXPECT_TRUE(refuses([&] { read_isolated(files, "XYZ", read, use); }, {"damaged", "XYZ"}));
  EXPECT_EQ(answers, "words");
}

TEST(Isolated, ManyChildrenStartAtOnceAfterItkHasMeshedAMask) {
  cube_patterns();
  const std::vector<std::filesystem::path> files(1000, "slice");
  std::atomic<std::size_t> answers = 0;
  read_isolated(
      files, "XYZ",
      [](std::size_t /*file*/, const IsolatedChild& child) { child.send(std::string_view("ok")); },
      [&](std::size_t /*file*/, IsolatedParts parts) { answers += parts[0] == "ok" ? 1 : 0; });
  EXPECT_EQ(answers, files.size());
}

TEST_F(Dicom, NeedsNoPreamble) {
  read_series();
  const DicomFile old(3, implicit_syntax);
  folder.write(names[3], old.encoder.elements(old.elements));
  EXPECT_EQ(values_of(read(folder / "série")), counting(48));
}

TEST_F(Dicom, EachSliceHasItsOwnRescaling) {
  slices[1].elements[0x00281052] = {"DS", "-1024"};
  slices[1].elements[0x00281053] = {"DS", "0.5"};
  // -2 in 12 bits, below bits that are not part of the value.
  slices[0].elements[pixel_data].value.replace(0, 2, "\xfe\x4f");
  const Values values = values_of(read_series());
  EXPECT_EQ(values[0], -2);
  EXPECT_EQ(values[12], 6.5 - 1024);
  EXPECT_EQ(values[24], 25);
}

TEST_F(Dicom, GantryTiltSkewsTheGrid) {
  for (int k = 0; k < 4; ++k) {
    slices[k].elements[position].value = fmt::format(R"({}\{}\30)", 10 - 2.5 * k, 20 + 0.5 * k);
  }
  ImageGrid skewed = sagittal_grid;
  skewed.axes[2].y = 0.5;
  EXPECT_TRUE(same_grid(read_series().grid, skewed));
  EXPECT_TRUE(mentions(notices.notes, {"11.3 degrees"}));
}

TEST_F(Dicom, SlicesThatMakeNoVolumeAreRefused) {
  slices[3] = DicomFile(4);
  EXPECT_TRUE(series_refused({"série", "missing", "IM3 and IM1 are 5 mm apart", "2.5 mm"}));
  slices[3] = DicomFile(2);
  EXPECT_TRUE(series_refused({"IM1 and IM3", "same position"}));
  slices[3].elements[0x00200037].value = R"(1\0\0\0\1\0)";
  EXPECT_TRUE(series_refused({"IM1", "orientation"}));
  slices[3].elements.erase(position);
  EXPECT_TRUE(series_refused({"IM1", "Image Position"}));
  slices[3].elements[0x0020000e].value = "1.2.4";
  slices[3].elements[0x0008103e] = {"LO", "Scout"};
  EXPECT_TRUE(series_refused({"2 DICOM series", "Scout", "3 files"}));
  slices[3] = DicomFile(3);
  slices[3].elements[0x00280010].value = Encoder{}.shorts({30000});
  EXPECT_TRUE(series_refused({"IM1", "truncated", "30000"}));
}

TEST_F(Dicom, StraysAreSkippedButNotADamagedLastSlice) {
  DicomFile report(0);
  report.storage_class = "1.2.840.10008.5.1.4.1.1.88.11";
  report.elements = {{0x00080060, {"CS", "SR"}}};
  folder.write("série/report.dcm", report.bytes());
  folder.write("série/README.txt", "Scanned on Monday.");
  folder.write("série/._IM10.DCM", "A resource fork.");
  folder.write("série/thumbnails/1.png", "");
  EXPECT_EQ(values_of(read_series()), counting(48));
  EXPECT_TRUE(mentions(notices.notes, {"skipped (2)", "README.txt", "report.dcm"}));

  expect_no_partial_image(names[3], slices[3].bytes(), "série");
  expect_no_partial_image(names[3], DicomFile(3, implicit_syntax).bytes(), "série");
  DicomFile packed(3, rle_syntax);
  packed.elements[pixel_data] = {
      "OB", Encoder{}.item("") + Encoder{}.item(rle_frame(counting(12, 37))), true};
  expect_no_partial_image(names[3], packed.bytes(), "série");
  EXPECT_TRUE(refuses([&] { read(folder.path()); }, {"no DICOM image"}));
}

TEST_F(Dicom, ASingleSliceAsksForItsFolder) {
  EXPECT_TRUE(refused("série/a.dcm", slices[0].bytes(), {"single slice", "folder"}));
  EXPECT_EQ(read(folder / "série").grid.axes[2], (Vec3{-5, 0, 0}));
  EXPECT_TRUE(mentions(notices.warnings, {"single slice", "5 mm"}));
}

TEST_F(Dicom, OneFileMayHoldEveryFrame) {
  for (const std::string& syntax : {explicit_syntax, implicit_syntax}) {
    DicomFile file(0, syntax);
    const Encoder& encoder = file.encoder;
    file.elements[0x00280008] = {"IS", "4"};
    file.elements[0x00180088] = {"DS", "2.5"};
    file.elements[pixel_data].value = encoder.shorts(counting(48));
    EXPECT_TRUE(same_grid(read("a.dcm", file.bytes()).grid, sagittal_grid));

    // The enhanced form, with its frames out of order.
    const auto group = [&](std::uint32_t sequence, std::uint32_t tag, const Element& element) {
      return encoder.elements(
          {{sequence, {"SQ", encoder.item(encoder.elements({{tag, element}}))}}});
    };
    std::string frames;
    file.elements[pixel_data].value.clear();
    for (const int k : {2, 0, 3, 1}) {
      frames += encoder.item(group(0x00209113, position, slices[k].elements[position]), k > 1);
      file.elements[pixel_data].value += slices[k].elements[pixel_data].value;
    }
    file.elements[0x52009229] = {
        "SQ", encoder.item(group(0x00289110, 0x00280030, file.elements[0x00280030]))};
    file.elements[0x52009230] = {"SQ", frames};
    for (const std::uint32_t tag : {position, 0x00280030U, 0x00180088U}) {
      file.elements.erase(tag);
    }
    const Image image = read("a.dcm", file.bytes());
    EXPECT_TRUE(same_grid(image.grid, sagittal_grid));
    EXPECT_EQ(values_of(image), counting(48));
  }
}

}  // namespace
}  // namespace surfheat::test
