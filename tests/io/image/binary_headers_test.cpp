// NIfTI and MGH, from files laid out here byte by byte, after nifti1.h, nifti2.h and FreeSurfer.

#include <cmath>

#include "io/image/mgh.hpp"
#include "tests/io/image/reading.hpp"

namespace surfheat::test {
namespace {

struct NiftiFile {
  std::endian order = std::endian::little;
  Values dim{3, 4, 3, 2};
  double datatype = 2;
  Values pixdim{-1, 2, 3, 4};
  Values scaling{0, 0};
  double xyzt_units = 2 + 8;
  double qform_code = 1;
  double sform_code = 1;
  /// A quarter turn about z, then the offset.
  Values quatern{0, 0, std::sqrt(0.5), 10, 20, 30};
  Values srow{0, -3, 0, 10, 2, 0, 0, 20, 0, 0, -4, 30};
  std::string extension;
  std::string data = stored<std::uint8_t>(counting());

  template <class Stored>
  void put(std::string& bytes, std::size_t offset, const Values& values) const {
    bytes.replace(offset, values.size() * sizeof(Stored), stored<Stored>(values, order));
  }

  std::string header(const std::string& magic, double vox_offset) const {
    std::string bytes(348, '\0');
    put<std::int32_t>(bytes, 0, {348});
    put<std::int16_t>(bytes, 40, dim);
    put<std::int16_t>(bytes, 70, {datatype});
    put<float>(bytes, 76, pixdim);
    put<float>(bytes, 108, {vox_offset, scaling[0], scaling[1]});
    put<std::uint8_t>(bytes, 123, {xyzt_units});
    put<std::int16_t>(bytes, 252, {qform_code, sform_code});
    put<float>(bytes, 256, quatern);
    put<float>(bytes, 280, srow);
    return bytes.replace(344, magic.size(), magic);
  }

  std::string version1() const {
    return header("n+1", 352 + static_cast<double>(extension.size())) + std::string(4, '\0') +
           extension + data;
  }

  std::string version2() const {
    std::string bytes(544, '\0');
    put<std::int32_t>(bytes, 0, {540});
    bytes.replace(4, 8, "n+2\0\r\n\032\n", 8);
    put<std::int16_t>(bytes, 12, {datatype});
    put<std::int64_t>(bytes, 16, dim);
    put<double>(bytes, 104, pixdim);
    put<std::int64_t>(bytes, 168, {544});
    put<double>(bytes, 176, scaling);
    put<std::int32_t>(bytes, 344, {qform_code, sform_code});
    put<double>(bytes, 352, quatern);
    put<double>(bytes, 400, srow);
    put<std::int32_t>(bytes, 500, {xyzt_units});
    return bytes + data;
  }
};

const ImageGrid nifti_grid{{4, 3, 2}, {-10, -20, 30}, {{{0, -2, 0}, {3, 0, 0}, {0, 0, -4}}}};

class Nifti : public Reading {
 protected:
  Image read_file() { return read("a.nii", file.version1()); }

  template <class Stored>
  void expect_exact(double datatype, double first) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
      file.order = order;
      file.datatype = datatype;
      file.data = stored<Stored>(counting(24, first), order);
      EXPECT_EQ(values_of(read_file()), counting(24, first)) << "datatype " << datatype;
    }
  }

  NiftiFile file;
};

TEST_F(Nifti, EitherFormOfEitherVersionPlacesTheVoxelsInLps) {
  for (const int forms : {1, 2, 3}) {
    file.qform_code = forms & 1;
    file.sform_code = forms & 2;
    file.order = forms == 3 ? std::endian::big : std::endian::little;
    for (const Image& image : {read_file(), read("Größe 肝.NII.GZ", gzipped(file.version2()))}) {
      EXPECT_TRUE(same_grid(image.grid, nifti_grid));
      EXPECT_EQ(values_of(image), counting());
      EXPECT_EQ(image.unit, LengthUnit::mm);
    }
  }
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(Nifti, EveryTypeKeepsItsValues) {
  expect_exact<std::int8_t>(256, -100);
  expect_exact<std::uint8_t>(2, 200);
  expect_exact<std::int16_t>(4, -300);
  expect_exact<std::uint16_t>(512, 65000);
  expect_exact<std::int32_t>(8, 16777217);
  expect_exact<std::uint32_t>(768, 70000);
  expect_exact<std::uint32_t>(768, 4294967000);
  expect_exact<std::int64_t>(1024, -5e12);
  expect_exact<std::uint64_t>(1280, 5e15);
  expect_exact<float>(16, 0.25);
  expect_exact<double>(64, 0.1);
  file.datatype = 1280;
  file.data = stored<std::uint64_t>(Values(24, 1e18), file.order);
  EXPECT_TRUE(refused("a.nii", file.version1(), {"2^53"}));
  file.datatype = 128;
  EXPECT_TRUE(refused("a.nii", file.version1(), {"colour"}));
}

TEST_F(Nifti, ScalingIsApplied) {
  file.scaling = {0.25, -1};
  EXPECT_EQ(values_of(read_file())[0], -0.75);
  EXPECT_EQ(values_of(read("b.nii", file.version2()))[23], 5);
  file.scaling = {NAN, NAN};
  EXPECT_EQ(values_of(read_file()), counting());
}

TEST_F(Nifti, LabelsSpreadOverAnIntegerTypeComeBackWhole) {
  file.datatype = 4;
  file.scaling = {23.0 / 65535, 32768 * 23.0 / 65535};
  Values steps = counting(24, 0);
  for (double& step : steps) {
    step = std::round((step - file.scaling[1]) / file.scaling[0]);
  }
  file.data = stored<std::int16_t>(steps);
  EXPECT_EQ(values_of(read_file()), counting(24, 0));
  steps[5] += 2;
  file.data = stored<std::int16_t>(steps);
  EXPECT_GT(values_of(read_file())[5], 5);
}

TEST_F(Nifti, CoordinatesStayInTheHeadersUnit) {
  for (const auto& [code, unit] :
       {std::pair{0, LengthUnit::mm}, {1, LengthUnit::m}, {3 + 16, LengthUnit::um}}) {
    file.xyzt_units = code;
    for (const Image& image : {read_file(), read("b.nii", file.version2())}) {
      EXPECT_EQ(image.unit, unit);
      EXPECT_TRUE(same_grid(image.grid, nifti_grid));
    }
  }
}

TEST_F(Nifti, ASkewedSformIsKept) {
  file.srow[2] = 0.05;
  ImageGrid skewed = nifti_grid;
  skewed.axes[2].x = -0.05;
  EXPECT_TRUE(same_grid(read_file().grid, skewed));
}

TEST_F(Nifti, SaysWhichOfTwoFormsIsUsed) {
  file.quatern[3] += 7;
  EXPECT_TRUE(same_grid(read_file().grid, nifti_grid));
  EXPECT_TRUE(mentions(notices.warnings, {"a.nii", "qform", "7 mm", "the sform is used"}));
  file = {};
  file.srow.assign(12, 0);
  EXPECT_TRUE(same_grid(read_file().grid, nifti_grid));
  EXPECT_TRUE(mentions(notices.warnings, {"the qform is used"}));
  file.qform_code = 0;
  EXPECT_TRUE(refused("a.nii", file.version1(), {"does not place"}));
}

TEST_F(Nifti, AQuaternionsRoundingIsNoDisagreement) {
  // So near a half turn that single precision stores it as one.
  const double angle = 4e-4;
  file.dim = {3, 1000, 1, 1};
  file.data.resize(1000);
  file.pixdim = {1, 1, 1, 1};
  file.quatern = {0, 0, std::cos(angle / 2), 0, 0, 0};
  file.srow = {-std::cos(angle), -angle, 0, 0, angle, -std::cos(angle), 0, 0, 0, 0, 1, 0};
  read_file();
  EXPECT_EQ(notices.warnings, "");
  file.quatern[3] = 0.5;
  read_file();
  EXPECT_TRUE(mentions(notices.warnings, {"disagree"}));
}

TEST_F(Nifti, WithoutAFormOnlyTheVoxelSizeCounts) {
  file.qform_code = file.sform_code = 0;
  EXPECT_TRUE(same_grid(read_file().grid, {{4, 3, 2}, {}, {{{2, 0, 0}, {0, 3, 0}, {0, 0, 4}}}}));
  EXPECT_TRUE(mentions(notices.warnings, {"neither"}));
  EXPECT_TRUE(read_file().has_spacing);
  file.pixdim[3] = 0;
  EXPECT_FALSE(read_file().has_spacing);
}

TEST_F(Nifti, HoldsOneVolumeOfTwoDimensionsOrMore) {
  file.dim = {5, 4, 3, 2, 1, 1};
  file.extension = std::string(32, 'x');
  EXPECT_EQ(values_of(read_file()), counting());
  file.dim = {2, 4, 6};
  EXPECT_EQ(read_file().grid.size, (std::array{4, 6, 1}));
  file.dim = {4, 4, 3, 1, 2};
  EXPECT_TRUE(refused("a.nii", file.version1(), {"2 volumes"}));
}

TEST_F(Nifti, APairOpensByEitherName) {
  EXPECT_TRUE(refused("A.HDR", file.header("ni1", 0), {"A.img", "missing"}));
  EXPECT_TRUE(same_grid(read("A.IMG", file.data).grid, nifti_grid));
  expect_no_partial_image("A.IMG", file.data, "A.HDR");
  folder.write("analyze.img.gz", gzipped(file.data));
  EXPECT_EQ(values_of(read("analyze.hdr", file.header("", 0))), counting());
  EXPECT_TRUE(mentions(notices.warnings, {"analyze.hdr", "neither"}));
}

TEST_F(Nifti, ShortOrDamagedDataIsRefused) {
  expect_no_partial_image("a.nii", file.version1());
  expect_no_partial_image("a.nii.gz", gzipped(file.version1()));
  std::string damaged = gzipped(file.version1());
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_TRUE(refused("a.nii.gz", damaged, {"corrupt"}));
  file.data.pop_back();
  EXPECT_TRUE(refused("a.nii.gz", gzipped(file.version1()), {"truncated", "376", "375"}));
  EXPECT_TRUE(refused("a.nii", "no image at all", {"not a NIfTI"}));
}

TEST_F(Nifti, ImpossibleSizesAreRefused) {
  file.datatype = 64;
  file.dim = {3, 2000, 2000, 2000};
  EXPECT_TRUE(refused("a.nii", file.version1(), {"truncated"}));
  EXPECT_TRUE(refused("a.nii.gz", gzipped(file.version1()), {"truncated", "at most"}));
  file.dim = {3, 0x1p32, 0x1p32, 2};
  EXPECT_TRUE(refused("a.nii", file.version2(), {"limit"}));
  file.dim = {3, 4, -3, 2};
  EXPECT_TRUE(refused("a.nii", file.version1(), {"4 x -3 x 2"}));
}

std::string mgh_file(const Values& size, double type, bool placed, const std::string& data) {
  constexpr std::endian big = std::endian::big;
  std::string bytes = stored<std::int32_t>({1, size[0], size[1], size[2], size[3], type, 0}, big) +
                      stored<std::int16_t>({placed ? 1.0 : 0.0}, big) +
                      stored<float>({2, 3, 4, -1, 0, 0, 0, 0, -1, 0, 1, 0, 10, 20, 30}, big);
  bytes.resize(284);
  return bytes + data + stored<float>({2300, 0, 3, 900}, big);
}

using Mgh = Reading;

TEST_F(Mgh, IsPlacedByItsCentre) {
  const std::string data = stored<std::int32_t>(counting(24, 70000), std::endian::big);
  const std::string bytes = mgh_file({4, 3, 2, 1}, 1, true, data);
  for (const Image& image : {read("a.mgh", bytes), read("a.MGZ", gzipped(bytes))}) {
    EXPECT_TRUE(same_grid(image.grid,
                          {{4, 3, 2}, {-14, -16, 34.5}, {{{2, 0, 0}, {0, 0, -3}, {0, -4, 0}}}}));
    EXPECT_EQ(values_of(image), counting(24, 70000));
  }
  EXPECT_EQ(notices.warnings, "");
  expect_no_partial_image("a.mgh", bytes);
  expect_no_partial_image("a.mgz", gzipped(bytes));
  EXPECT_EQ(read("a.mgh", mgh_file({4, 3, 2, 1}, 1, false, data)).grid.spacing(), (Vec3{1, 1, 1}));
  EXPECT_TRUE(mentions(notices.warnings, {"not set"}));
}

TEST_F(Mgh, SeveralFramesAreDataButNoMask) {
  const std::string bytes =
      mgh_file({12, 1, 1, 2}, 3, true, stored<float>(counting(), std::endian::big));
  EXPECT_TRUE(refused("a.mgh", bytes, {"2 volumes"}));
  EXPECT_EQ(parse_mgh_header("a.mgh", bytes).size, (std::array{12, 1, 1, 2}));
}

}  // namespace
}  // namespace surfheat::test
