#include "mesh/mask/selection.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "mesh/mask/contents.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

using Bytes = RawVector<std::uint8_t>;
using Labels = std::vector<std::int64_t>;
using test::mentions;
using test::refuses;

template <class Value>
Image row_of(RawVector<Value> values) {
  Image image;
  image.grid.size = {static_cast<int>(values.size()), 1, 1};
  image.layers.emplace_back(std::move(values));
  return image;
}

Image overlapping_segments() {
  Image image = row_of(Bytes{1, 1, 2, 0, 0});
  image.layers.emplace_back(Bytes{0, 1, 0, 1, 0});
  image.segments = {{"ribs", 1, 0}, {"left lung", 2, 0}, {"sphere", 1, 1}, {"unused", 3, 0}};
  return image;
}

/// With 0 for a voxel outside.
Labels labels_of(const Mask& mask) {
  Labels labels(mask.inside.size());
  for (std::size_t voxel = 0; voxel < labels.size(); ++voxel) {
    labels[voxel] = mask.inside[voxel] != 0 && !mask.labels.empty() ? mask.labels[voxel] : 0;
  }
  return labels;
}

class Selecting : public testing::Test {
 protected:
  Mask select(const Image& image, const Selection& selection = {}) {
    return select_voxels(image, selection, notices);
  }
  testing::AssertionResult refused(const Image& image, const Selection& selection,
                                   std::initializer_list<std::string_view> parts) {
    return refuses([&] { select(image, selection); }, parts);
  }

  test::RecordedNotices notices;
};

TEST_F(Selecting, CropsAndKeepsEachVoxelInPlace) {
  // Large enough to be shared among threads.
  Image image;
  image.grid = {{150, 130, 120}, {5, -7, 2}, {{{0, 2, 0}, {0.5, 0, 0}, {0, 1, 3}}}};
  RawVector<std::int32_t> values(image.grid.voxel_count(), 0);
  values[image.grid.offset(0, 20, 30)] = 70000;
  values[image.grid.offset(40, 129, 110)] = 70000;
  values[image.grid.offset(90, 3, 3)] = 4;
  image.layers.emplace_back(values);
  for (const Selection& selection : {Selection{{70000}}, Selection{{}, 5}}) {
    const Mask mask = select(image, selection);
    EXPECT_EQ(mask.grid.size, (std::array{41, 110, 81}));
    EXPECT_EQ(mask.grid.position({40, 109, 80}), image.grid.position({40, 129, 110}));
    EXPECT_EQ(std::count(mask.inside.begin(), mask.inside.end(), 1), 2);
    EXPECT_EQ(mask.inside.host().front() + mask.inside.back(), 2);
    EXPECT_TRUE(mask.labels.empty());
    EXPECT_EQ(mask.at_image_border[0], (std::array{true, false}));
    EXPECT_EQ(mask.at_image_border[1], (std::array{false, true}));
    EXPECT_EQ(mask.at_image_border[2], (std::array{false, false}));
  }
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(Selecting, SeveralLabelsGiveTheirUnion) {
  const Mask mask = select(row_of<double>({0, 5e9, 3, 7, 7, 3}), {{7, 5000000000, "7"}});
  EXPECT_EQ(mask.inside.host(), (Bytes{1, 0, 1, 1}));
  EXPECT_EQ(labels_of(mask), (Labels{5000000000, 0, 7, 7}));
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(Selecting, LabelsOfAnySizeStayExact) {
  for (const std::int32_t label : {255, 256, 65535, 65536}) {
    EXPECT_EQ(labels_of(select(row_of<std::int32_t>({label, 1}))), (Labels{label, 1}));
  }
}

TEST_F(Selecting, NonZeroWarnsOnlyIfItMergesLabels) {
  EXPECT_EQ(select(row_of(Bytes{0, 255, 0, 255})).inside.host(), (Bytes{1, 0, 1}));
  EXPECT_EQ(notices.warnings, "");
  EXPECT_EQ(labels_of(select(row_of(Bytes{0, 2, 0, 9}))), (Labels{2, 0, 9}));
  EXPECT_TRUE(mentions(notices.warnings, {"merges 2 labels", "2, 9", "--label"}));
}

TEST_F(Selecting, ThresholdIsAtOrAbove) {
  EXPECT_EQ(select(row_of<float>({0.7F, 0.69F, 1}), {{}, 0.7}).inside.host(), (Bytes{1, 0, 1}));
  EXPECT_EQ(select(row_of<std::int16_t>({-3, -4, 0}), {{}, -3.5}).inside.host(), (Bytes{1, 0, 1}));
  EXPECT_EQ(notices.warnings, "");
  select(row_of(Bytes{0, 1}), {{}, 0});
  EXPECT_TRUE(mentions(notices.warnings, {"whole box"}));
}

TEST_F(Selecting, FractionalOrNegativeValuesNeedAThreshold) {
  EXPECT_TRUE(refused(row_of<float>({0, 0.25, 1}), {}, {"fractional", "0 to 1", "--threshold"}));
  EXPECT_TRUE(refused(row_of<float>({0, 0.25, 1}), {{1}}, {"fractional"}));
  EXPECT_TRUE(refused(row_of<std::int16_t>({-1000, 40}), {}, {"negative", "-1000 to 40"}));
  EXPECT_TRUE(refused(row_of<float>({0, INFINITY}), {}, {"threshold"}));
  EXPECT_TRUE(refused(row_of(Bytes{1}), {{1}, 0.5}, {"not both"}));
}

TEST_F(Selecting, NanIsOutside) {
  const Image image = row_of<float>({NAN, 1, NAN, 1});
  EXPECT_EQ(select(image).inside.host(), (Bytes{1, 0, 1}));
  EXPECT_EQ(select(image, {{}, -1}).inside.host(), (Bytes{1, 0, 1}));
  EXPECT_TRUE(mentions(notices.notes, {"NaN voxels (2)"}));
  EXPECT_TRUE(refused(row_of<float>({NAN}), {}, {"every voxel is NaN"}));
}

TEST_F(Selecting, AnEmptySelectionSaysWhatExists) {
  const Image image = row_of(Bytes{0, 3, 12});
  EXPECT_TRUE(refused(image, {{4, 5}}, {"label 4 or 5", "3, 12"}));
  EXPECT_TRUE(refused(image, {{}, 13}, {"13", "0 to 12"}));
  EXPECT_TRUE(refused(image, {{"liver"}}, {"liver", "give a number", "3, 12"}));
  EXPECT_TRUE(refused(row_of(Bytes{0, 0}), {}, {"no non-zero voxel"}));
}

TEST_F(Selecting, AnAbsentLabelAmongOthersDrawsAWarning) {
  EXPECT_EQ(select(row_of(Bytes{0, 3, 12}), {{3, 4}}).inside.host(), Bytes{1});
  EXPECT_TRUE(mentions(notices.warnings, {"no voxel has label 4"}));
}

TEST_F(Selecting, NamesFindTheirLayer) {
  const Image image = overlapping_segments();
  EXPECT_EQ(select(image, {{"sphere"}}).inside.host(), (Bytes{1, 0, 1}));
  EXPECT_EQ(select(image, {{"Ribs"}}).inside.host(), (Bytes{1, 1}));
  EXPECT_EQ(notices.warnings, "");
  EXPECT_TRUE(refused(image, {{"ribs", "left lnug"}}, {"did you mean \"left lung\""}));
  EXPECT_TRUE(refused(image, {{"unused"}}, {"no voxel", "unused", "sphere"}));
}

TEST_F(Selecting, LayersThatShareALabelStayApart) {
  const Image image = overlapping_segments();
  EXPECT_TRUE(refused(image, {{1}}, {"ribs", "sphere", "by its name"}));
  EXPECT_EQ(labels_of(select(image)), (Labels{1, 3, 2, 3}));
  EXPECT_TRUE(mentions(notices.notes, {"sphere", "labelled 3"}));
}

TEST_F(Selecting, AScanIsToldFromALabelImage) {
  RawVector<std::uint16_t> values(5000, 0);
  std::generate(values.begin(), values.end(), [i = 0]() mutable { return 1 + 977 * i++ % 3000; });
  const ImageContents scan = describe_contents(row_of(values));
  EXPECT_TRUE(scan.values.whole);
  EXPECT_FALSE(scan.values.holds_labels);
  EXPECT_TRUE(scan.labels.empty());
  EXPECT_TRUE(refused(row_of(values), {}, {"intensities", "--threshold"}));

  std::generate(values.begin(), values.end(), [i = 0]() mutable { return 1 + i++ / 4; });
  EXPECT_EQ(describe_contents(row_of(values)).labels.size(), 1250U);
}

TEST(ImageContents, ListsEachLabelWithItsVolume) {
  Image image;
  image.grid = {{3, 3, 3}, {}, {{{-2, 0, 0}, {0, 1, 0}, {0, 1, 3}}}};
  Bytes values(27, 0);
  values[13] = 4;
  values[4] = values[5] = 9;
  image.layers.emplace_back(values);
  image.segments = {{"core", 4, 0}, {"unused", 20, 0}};
  const ImageContents contents = describe_contents(image);
  EXPECT_EQ(contents.values.max, 9);
  ASSERT_EQ(contents.labels.size(), 3U);
  EXPECT_EQ(contents.labels[0].name, "core");
  EXPECT_FALSE(contents.labels[0].touches_border);
  EXPECT_EQ(contents.labels[1].label, 9);
  EXPECT_EQ(contents.labels[1].volume, 12);
  EXPECT_TRUE(contents.labels[1].touches_border);
  EXPECT_EQ(contents.labels[2].voxels, 0U);
}

}  // namespace
}  // namespace surfheat
