// NRRD and MetaImage, from files spelled out here; and the writers, against the readers so tested.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "core/call_scope.hpp"
#include "io/text/gzip.hpp"
#include "tests/io/image/reading.hpp"
#include "tests/support/fields.hpp"

namespace surfheat::test {
namespace {

const ImageGrid oblique_grid{{4, 3, 2}, {10, 20, 30}, {{{1.2, 1.6, 0}, {2.4, -1.8, 0}, {0, 0, 4}}}};
const std::string shorts = stored<std::int16_t>(counting());
const std::string as_text = fmt::format("{}\n", fmt::join(counting(), " "));

std::string with_crlf(std::string_view text) {
  std::string result;
  for (const char character : text) {
    result += character == '\n' ? "\r\n" : std::string(1, character);
  }
  return result;
}

const std::string nrrd = R"(NRRD0004
# A comment: with a colon
type: short
dimension: 3
space: left-posterior-superior
sizes: 4 3 2
space directions: (1.2,1.6,0) (2.4,-1.8,0) (0,0,4)
kinds: domain domain domain
space origin: (10,20,30)
endian: little
encoding: raw
)";

using Nrrd = Reading;

TEST_F(Nrrd, FilesOfSeveralBlocksReadAlikeOnAnyNumberOfThreads) {
  Values values(std::size_t{70} * 70 * 60);
  std::mt19937 random(values.size());
  std::ranges::generate(values, [&] { return static_cast<double>(random() % 7); });
  const std::string data = stored<std::int64_t>(values, std::endian::big);
  const std::string raw =
      replaced(replaced(replaced(nrrd, "4 3 2", "70 70 60"), "little", "big"), "short", "int64");
  const std::string packed = replaced(raw, "raw", "gzip");
  const std::array files{
      raw + '\n' + data, packed + "byte skip: 5\n\n" + gzipped("12345" + data),
      packed + '\n' + gzipped(data.substr(0, 1001)) + gzipped(data.substr(1001))};
  for (const std::string& bytes : files) {
    for (const int threads : {1, 7}) {
      const CallScope scope(threads);
      EXPECT_TRUE(values_of(read("a.nrrd", bytes)) == values);
    }
  }
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(Nrrd, RefusesAPackedSurplusOfAnySize) {
  const std::string header = replaced(nrrd, "raw", "gzip") + '\n';
  for (const auto& [data, words] :
       {std::pair{gzipped(shorts + "123"), "holds 51"},
        {gzipped(shorts) + gzipped("1234"), "holds 52"},
        {gzipped(shorts + std::string(100'000, '1')), "holds 100048"}}) {
    EXPECT_TRUE(refused("a.nrrd", header + data, {"longer", words}));
  }
}

TEST_F(Nrrd, EveryEncodingGivesTheSameImage) {
  const auto encoded = [](const char* name) { return replaced(nrrd, "raw", name) + '\n'; };
  for (const std::string& bytes :
       {encoded("raw") + shorts, with_crlf(encoded("gzip")) + gzipped(shorts),
        encoded("ascii") + as_text, encoded("hex") + fmt::format("{:02x}\n", fmt::join(shorts, "")),
        replaced(encoded("raw"), "little", "big") +
            stored<std::int16_t>(counting(), std::endian::big)}) {
    const Image image = read("Größe 肝.NRRD", bytes);
    EXPECT_TRUE(same_grid(image.grid, oblique_grid));
    EXPECT_EQ(values_of(image), counting());
    EXPECT_EQ(image.unit, LengthUnit::mm);
  }
  EXPECT_EQ(notices.warnings, "");
  EXPECT_TRUE(refused("a.nrrd", encoded("bzip2"), {"bzip2", "gzip"}));
}

TEST_F(Nrrd, OtherSpacesBecomeLps) {
  const auto grid_in = [&](const char* space) {
    return read("a.nrrd", replaced(nrrd, "left-posterior-superior", space) + '\n' + shorts).grid;
  };
  EXPECT_TRUE(same_grid(
      grid_in("RAS"), {{4, 3, 2}, {-10, -20, 30}, {{{-1.2, -1.6, 0}, {-2.4, 1.8, 0}, {0, 0, 4}}}}));
  EXPECT_TRUE(same_grid(grid_in("left-anterior-superior"),
                        {{4, 3, 2}, {10, -20, 30}, {{{1.2, -1.6, 0}, {2.4, 1.8, 0}, {0, 0, 4}}}}));
  EXPECT_TRUE(same_grid(grid_in("3D-right-handed"), oblique_grid));
}

TEST_F(Nrrd, UnitsAreHonoured) {
  const auto with_units = [&](const std::string& units) {
    return read("a.nrrd", nrrd + "space units: " + units + "\n\n" + shorts);
  };
  const Image small = with_units(R"("microns" "µm" "um")");
  EXPECT_EQ(small.unit, LengthUnit::um);
  EXPECT_TRUE(same_grid(small.grid, oblique_grid));
  EXPECT_DOUBLE_EQ(with_units(R"("mm" "mm" "cm")").grid.axes[2].z, 40);
  EXPECT_EQ(with_units(R"("pixel" "pixel" "pixel")").unit, std::nullopt);
  EXPECT_TRUE(mentions(notices.warnings, {"pixel"}));
}

TEST_F(Nrrd, NeedsNoSpace) {
  const std::string flat = "NRRD0001\ntype: short\ndimension: 2\nsizes: 4 6\nendian: little\n";
  const Image image =
      read("a.nrrd", flat + "spacings: 2 3\nunits: \"nm\" \"nm\"\nencoding: raw\n\n" + shorts);
  EXPECT_TRUE(same_grid(image.grid, {{4, 6, 1}, {}, {{{2, 0, 0}, {0, 3, 0}, {0, 0, 1}}}}));
  EXPECT_EQ(image.unit, LengthUnit::nm);
  EXPECT_EQ(notices.warnings, "");
  read("a.nrrd", flat + "encoding: raw\n\n" + shorts);
  EXPECT_TRUE(mentions(notices.warnings, {"no spacing"}));
}

TEST_F(Nrrd, FindsDetachedData) {
  folder.write("données 1.raw", "a line\nxyz" + shorts);
  folder.write("s01.raw", shorts.substr(0, 24));
  folder.write("s02.raw", shorts.substr(24));
  for (const char* lines :
       {"line skip: 1\nbyte skip: 3\ndata file: données 1.raw\n",
        "byte skip: -1\ndatafile: ./données 1.raw", "data file: s%02d.raw 1 2 1\n",
        "data file: LIST\ns01.raw\ns02.raw\n"}) {
    EXPECT_EQ(values_of(read("a.nhdr", with_crlf(nrrd + lines))), counting()) << lines;
  }
  EXPECT_EQ(notices.warnings, "");
  expect_no_partial_image("s02.raw", shorts.substr(24), "a.nhdr");
  EXPECT_TRUE(refused("a.nhdr", nrrd + "data file: gone.raw\n", {"gone.raw", "missing"}));
  EXPECT_TRUE(refused("a.nhdr", nrrd + "data file: " + std::string(300, 'a'), {"missing"}));
  EXPECT_TRUE(refused("a.nhdr", nrrd + "data file: s%s%d 1 2 1\n", {"slice%03d"}));
}

/// Two layers, which hold 1 to 24 and 101 to 124.
std::string layered_nrrd(const std::string& pairs, bool layers_first = true) {
  std::string header = replaced(nrrd, "dimension: 3", "dimension: 4");
  Values values(48);
  for (int i = 0; i < 24; ++i) {
    values[layers_first ? 2 * i : i] = i + 1;
    values[layers_first ? 2 * i + 1 : 24 + i] = i + 101;
  }
  using Changes = std::array<std::pair<const char*, const char*>, 3>;
  const Changes first{{{"4 3 2", "2 4 3 2"}, {"(1.2", "none (1.2"}, {"kinds:", "kinds: list"}}};
  const Changes last{{{"4 3 2", "4 3 2 2"}, {",4)", ",4) none"}, {"domain\n", "domain list\n"}}};
  for (const auto& [from, to] : layers_first ? first : last) {
    header = replaced(header, from, to);
  }
  return header + pairs + '\n' + stored<std::int16_t>(values);
}

TEST_F(Nrrd, SlicerSegmentsHaveNamesAndLayers) {
  const std::string pairs =
      "Segment0_LabelValue:=7\nSegment0_Layer:=1\nSegment0_Name:=lésion: left\n"
      "Segment1_LabelValue:=2\nSegment1_Layer:=0\nSegment1_Name:=rib\n";
  for (const bool layers_first : {true, false}) {
    const Image image = read("a.seg.nrrd", layered_nrrd(pairs, layers_first));
    EXPECT_TRUE(same_grid(image.grid, oblique_grid));
    EXPECT_EQ(values_of(image, 0), counting());
    EXPECT_EQ(values_of(image, 1), counting(24, 101));
    ASSERT_EQ(image.segments.size(), 2U);
    EXPECT_EQ(image.segments[0].name, "lésion: left");
    EXPECT_EQ(image.segments[0].label, 7);
    EXPECT_EQ(image.segments[0].layer, 1);
  }
  const Image old = read("a.seg.nrrd", layered_nrrd("Segment0_Name:=a\nSegment1_Name:=b\n"));
  EXPECT_EQ(old.segments.at(1).label, 1);
  EXPECT_EQ(old.segments.at(1).layer, 1);
  EXPECT_TRUE(refused("a.nrrd", layered_nrrd(replaced(pairs, ":=1", ":=2")), {"lésion", "layers"}));
  EXPECT_TRUE(refused("a.nrrd", layered_nrrd(""), {"2 values a voxel"}));
}

TEST_F(Nrrd, BadFilesAreRefused) {
  expect_no_partial_image("a.nrrd", nrrd + '\n' + shorts);
  expect_no_partial_image("a.nrrd", replaced(nrrd, "raw", "gz") + '\n' + gzipped(shorts));
  const auto changed = [](const char* from, const char* to) {
    return replaced(nrrd, from, to) + '\n' + shorts;
  };
  EXPECT_TRUE(refused("a.nrrd", replaced(nrrd, "raw", "text") + "\n1 2 3\n", {"truncated"}));
  EXPECT_TRUE(refused("a.nrrd", changed("4 3 2", "2000 2000 2000"), {"truncated"}));
  EXPECT_TRUE(refused("a.nrrd", changed("short", "shrot"), {"shrot"}));
  EXPECT_TRUE(refused("a.nrrd", changed("(0,0,4)", "(0,0,0)"), {"does not place"}));
  EXPECT_TRUE(refused("a.nrrd", nrrd + R"(space units: "m" "m" "m""m")", {"units"}));
  EXPECT_TRUE(refused("a.nrrd", changed("short", "uchar"), {"longer", "24 bytes", "holds 48"}));
}

TEST_F(Nrrd, ALineWithoutItsColonIsNotSkipped) {
  const std::string whole = nrrd + '\n' + shorts;
  for (const std::string line : {"space origin (10,20,30)", "space origin:(10,20,30)"}) {
    EXPECT_TRUE(refused("a.nrrd", replaced(whole, "space origin: (10,20,30)", line), {line}));
  }
  folder.write("a.raw", shorts);
  EXPECT_TRUE(refused("a.nhdr", nrrd + "data file: a.raw\nbyte skip:2", {"byte skip:2"}));
  const Image image = read("a.nrrd", nrrd + "# A remark\n \ncontent:\n\n" + shorts);
  EXPECT_TRUE(same_grid(image.grid, oblique_grid));
}

std::string meta(const std::string& lines = "", const std::string& data_file = "LOCAL") {
  return "ObjectType = Image\nNDims = 3\nTransformMatrix = 0.6 0.8 0 0.8 -0.6 0 0 0 1\n"
         "Offset = 10 20 30\nElementSpacing = 2 3 4\nDimSize = 4 3 2\nElementType = MET_SHORT\n" +
         lines + "ElementDataFile = " + data_file + '\n';
}

using MetaImage = Reading;

TEST_F(MetaImage, EveryLayoutGivesTheSameImage) {
  const std::string packed = deflated(shorts, DeflateWrapper::zlib);
  folder.write("données 1.raw", "xyz" + shorts);
  folder.write("s1.raw", shorts.substr(0, 24));
  folder.write("s2.raw", shorts.substr(24));
  for (const std::string& bytes :
       {with_crlf(meta()) + shorts, "\xEF\xBB\xBF" + meta() + shorts,
        meta("CompressedData = True\n") + packed,
        meta("CompressedData = True\nCompressedDataSize = 20\n") + packed,
        meta("BinaryData = False\n") + as_text,
        meta("ElementByteOrderMSB = True\n") + stored<std::int16_t>(counting(), std::endian::big),
        meta("HeaderSize = 3\n", "données 1.raw"),
        with_crlf(meta("HeaderSize = -1\n", "données 1.raw")), meta("", "s%d.raw 1 2 1"),
        meta("", "LIST 2D") + "s1.raw\ns2.raw\n"}) {
    const Image image = read("Größe 肝.MHD", bytes);
    EXPECT_TRUE(same_grid(image.grid, oblique_grid)) << bytes;
    EXPECT_EQ(values_of(image), counting()) << bytes;
    EXPECT_EQ(image.unit, LengthUnit::mm);
  }
  EXPECT_EQ(notices.warnings, "");
  EXPECT_EQ(read("a.mha", meta("DistanceUnits = um\n") + shorts).unit, LengthUnit::um);
}

TEST_F(MetaImage, MayBeFlatWithLongLabels) {
  const Image image = read("a.mha",
                           "NDims = 2\nDimSize = 4 6\nElementSize = 2 3\nElementType = MET_LONG\n"
                           "ElementDataFile = LOCAL\n" +
                               stored<std::int32_t>(counting(24, 70000)));
  EXPECT_TRUE(same_grid(image.grid, {{4, 6, 1}, {}, {{{2, 0, 0}, {0, 3, 0}, {0, 0, 1}}}}));
  EXPECT_EQ(values_of(image), counting(24, 70000));
}

TEST_F(MetaImage, KeysHaveSynonymsAndTheLastLineOfEachCounts) {
  const std::string header =
      "NDims = 999999999999\nOrientation = 1 2 3\nNDims = 3\nRotation = 0.6 0.8 0 0.8 -0.6 0 0 0 "
      "1\n"
      "Position: 10 20 30\nElementSize = 9 9 9\nElementSpacing : 2 3 4\nDimSize = 4 3 2\n"
      "ElementType = MET_SHORT_ARRAY\nElementDataFile = LOCAL\n";
  const Image image = read("a.mha", header + shorts);
  EXPECT_TRUE(same_grid(image.grid, oblique_grid));
  EXPECT_EQ(values_of(image), counting());
}

TEST_F(MetaImage, BadFilesAreRefused) {
  expect_no_partial_image("a.mha", meta() + shorts);
  folder.write("a.mhd", meta("CompressedData = True\n", "a.zraw"));
  expect_no_partial_image("a.zraw", deflated(shorts, DeflateWrapper::zlib), "a.mhd");
  const auto changed = [](const char* from, const char* to) {
    return replaced(meta(), from, to) + shorts;
  };
  EXPECT_TRUE(refused("a.mha", changed("4 3 2", "2000 2000 2000"), {"truncated"}));
  EXPECT_TRUE(refused("a.mha", changed("4 3 2", "4 3"), {"DimSize", "3 numbers"}));
  EXPECT_TRUE(refused("a.mha", changed("2 3 4", "2,5 3 4"), {"ElementSpacing"}));
  EXPECT_TRUE(refused("a.mha", changed("NDims = 3", "NDims = 300"), {"NDims"}));
  EXPECT_TRUE(refused("a.mha", changed("DimSize", "Size"), {"DimSize"}));
  EXPECT_TRUE(refused("a.mha", changed("MET_SHORT", "MET_WORD"), {"type"}));
  EXPECT_TRUE(refused("a.mha", meta("ElementNumberOfChannels = 3\n"), {"3 values a voxel"}));
}

TEST_F(MetaImage, ALineWithoutItsEqualsSignIsNotSkipped) {
  EXPECT_TRUE(refused("a.mha", replaced(meta(), "Offset =", "Offset") + shorts, {"Offset 10 20"}));
  const Image image = read("a.mha", meta("# A remark\n// Another\n\n \n") + shorts);
  EXPECT_TRUE(same_grid(image.grid, oblique_grid));
}

TEST_F(MetaImage, WarnsOfAnUnknownUnit) {
  // How ITK writes that there is none.
  read("a.mha", meta("DistanceUnits = ?\n") + shorts);
  EXPECT_EQ(notices.warnings, "");
  read("a.mha", meta("DistanceUnits = cubit\n") + shorts);
  EXPECT_TRUE(mentions(notices.warnings, {"a.mha", "cubit"}));
}

using Writing = Reading;

TEST_F(Writing, KeepsValuesAndASkewedGridInEveryFormat) {
  Image image{oblique_grid};
  image.grid.axes[2].x = 0.3;
  const Values values = counting();
  const auto as = [&](auto zero) -> Voxels {
    return RawVector<decltype(zero)>(values.begin(), values.end());
  };
  for (const Voxels& voxels : {as(std::uint8_t{}), as(std::int16_t{}), as(std::uint16_t{}),
                               as(std::int32_t{}), as(float{}), as(double{})}) {
    image.layers = {voxels};
    for (const char* name :
         {"a.nii", "é.NII.GZ", "b.hdr", "c.img.gz", "a.nrrd", "é.nhdr", "a.mha", "é.MHD"}) {
      write_image(folder / name, image);
      const Image copy = read(folder / name);
      EXPECT_TRUE(same_grid(copy.grid, image.grid)) << name;
      EXPECT_TRUE(copy.layers == image.layers) << name;
    }
  }
  EXPECT_TRUE(refuses([&] { write_image(folder / "a.mgz", image); }, {"a.mgz", ".nrrd"}));
}

TEST_F(Writing, QformAgreesWithSformInAll48Orientations) {
  Image image{oblique_grid, {RawVector<float>(24, 0)}};
  std::array order{0, 1, 2};
  do {
    for (int flips = 0; flips < 8; ++flips) {
      for (int axis = 0; axis < 3; ++axis) {
        image.grid.axes[axis] = ((flips >> axis) % 2 * 2 - 1) * oblique_grid.axes[order[axis]];
      }
      write_image(folder / "a.nii", image);
      read(folder / "a.nii");
    }
  } while (std::next_permutation(order.begin(), order.end()));
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(Writing, KeepsTheUnitOrConvertsIt) {
  const Image image{oblique_grid, {RawVector<float>(24, 0)}, {}, LengthUnit::um};
  for (const auto& [name, unit, depth] : {std::tuple{"a.nii", LengthUnit::um, 4.0},
                                          {"a.nrrd", LengthUnit::um, 4.0},
                                          {"a.mha", LengthUnit::mm, 0.004}}) {
    write_image(folder / name, image);
    EXPECT_EQ(read(folder / name).unit, unit);
    EXPECT_DOUBLE_EQ(read(folder / name).grid.axes[2].z, depth);
  }
}

}  // namespace
}  // namespace surfheat::test
