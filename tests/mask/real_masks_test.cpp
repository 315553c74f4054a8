#include <gtest/gtest.h>

#include <cstring>

#include "mesh/mask/contents.hpp"
#include "tests/mask/masks.hpp"
#include "tests/mask/surface_checks.hpp"
#include "tests/support/files.hpp"

namespace surfheat::test {
namespace {

class RealLabels : public ::testing::TestWithParam<const char*> {};

TEST_P(RealLabels, SmoothingKeepsTheUnionAndEachLabel) {
  SKIP_WITHOUT_REAL_DATA();
  const Image image = read_real_mask(GetParam());
  EXPECT_TRUE(smoothing_keeps_the_object(select(image)));

  const std::vector<LabelContents> labels = describe_contents(image).labels;
  for (const LabelContents& label : labels) {
    const LabelChoice choice = label.name.empty() ? LabelChoice(label.label) : label.name;
    if (labels.size() > 1) {
      EXPECT_TRUE(smoothing_keeps_the_object(select(image, {.labels = {choice}})))
          << "label " << label.label << " " << label.name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Files, RealLabels, ::testing::ValuesIn(real_label_files),
                         [](const auto& file) {
                           return std::string(file.param, std::strcspn(file.param, "."));
                         });

TEST(RealScans, SmoothingKeepsTheBrainAtHalfProbability) {
  SKIP_WITHOUT_REAL_DATA();
  const Image image = read_real_mask("brain_tissue_probability.nii.gz");
  EXPECT_TRUE(smoothing_keeps_the_object(select(image, {.threshold = 0.5})));
}

TEST(RealScans, SmoothingKeepsTheHeadFromSkinToTeeth) {
  SKIP_WITHOUT_REAL_DATA();
  const Image image = read_real_mask("ct_head_dicom");
  for (const double threshold : {500, 1050, 1150, 2000, 3000}) {
    EXPECT_TRUE(smoothing_keeps_the_object(select(image, {.threshold = threshold}))) << threshold;
  }
}

}  // namespace
}  // namespace surfheat::test
