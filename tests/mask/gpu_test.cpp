// The same code makes a surface on both processors, and must give the same bits.

#include <gtest/gtest.h>

#include <random>

#include "mesh/mask/contents.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/mask/phantoms.hpp"
#include "tests/mask/masks.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace surfheat::test {
namespace {

class SurfacesOnGpu : public OnGpu {
 protected:
  /// From the voxels on.
  void expect_the_cpus(const Image& image, const Selection& selection,
                       const ExtractionOptions& options) const {
    Image moved = image;
    for (Voxels& layer : moved.layers) {
      std::visit([&](auto& values) { values.edit_on(gpu().processor()); }, layer);
    }
    Notices unheard;
    const Mask own = select_voxels(image, selection, unheard);
    const Mask mask = select_voxels(moved, selection, unheard);
    ASSERT_TRUE(mask.inside.is_on_gpu());
    ASSERT_EQ(digest_of(mask.inside), digest_of(own.inside));
    VoxelFaces own_faces;
    VoxelFaces faces;
    const Surface expected = extract_surface(own, options, &own_faces);
    const Surface found = extract_surface(mask, options, &faces, gpu().processor());
    EXPECT_TRUE(mask.inside == own.inside);
    EXPECT_TRUE(found.mesh.triangles == expected.mesh.triangles);
    EXPECT_TRUE(found.mesh.points == expected.mesh.points);
    EXPECT_TRUE(faces.is_hub == own_faces.is_hub);
    ASSERT_EQ(found.point_arrays.size(), expected.point_arrays.size());
    for (std::size_t i = 0; i < found.point_arrays.size(); ++i) {
      EXPECT_TRUE(found.point_arrays[i].values == expected.point_arrays[i].values);
    }
  }
};

TEST_F(SurfacesOnGpu, OfPhantomsAreTheCpusToTheBit) {
  expect_the_cpus(make_organ_phantom(), {}, {});
  expect_the_cpus(make_organ_phantom(), {{2}}, {.smooth = false});
  expect_the_cpus(make_gyroid_phantom(70, 24), {.threshold = 0.5}, {.open = true});
  expect_the_cpus(make_gyroid_phantom(50, 11), {}, {.open = true, .largest_part = true});
}

// Noise has thousands of parts and labels, and thick slices call for the relief of stiff vertices.
TEST_F(SurfacesOnGpu, OfNoiseAreTheCpusToTheBit) {
  std::mt19937 random(5);
  Image image{{.size = {41, 37, 23}, .axes = {{{0.4, 0, 0}, {0, -0.5, 0.1}, {0, 0, 7}}}}};
  RawVector<float> values(image.grid.voxel_count());
  for (float& value : values) {
    value = random() % 3 == 0 ? static_cast<float>(random() % 70'000) : 0;
  }
  values[100] = NAN;
  image.layers.emplace_back(values);
  expect_the_cpus(image, {.threshold = 20'000}, {});
  expect_the_cpus(image, {.threshold = 1}, {.open = true, .largest_part = true});
  image.segments.push_back({"any", 1});
  expect_the_cpus(image, {}, {});
}

TEST_F(SurfacesOnGpu, OfRealMasksAreTheCpusToTheBit) {
  SKIP_WITHOUT_REAL_DATA();
  for (const char* const name : real_label_files) {
    SCOPED_TRACE(name);
    expect_the_cpus(read_real_mask(name), {}, {});
  }
  expect_the_cpus(read_real_mask("brain_tissue_probability.nii.gz"), {.threshold = 0.5}, {});
  expect_the_cpus(read_real_mask("ct_head_dicom"), {.threshold = 1150}, {.open = true});
}

}  // namespace
}  // namespace surfheat::test
