#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mesh/coordinates.hpp"
#include "mesh/mask/selection.hpp"

namespace surfheat {

/// What a starter config is written from.
struct StarterFacts {
  /// What the file seems to show, which decides the problem that is set on it.
  enum class Subject {
    /// A hot spot in soft tissue. It also serves whatever is none of the others.
    organ,
    /// A map that spreads along the cortex.
    cortex,
    /// A bleached spot in a cell's membrane.
    membrane,
    /// A metal part under a load.
    part,
  };
  struct Label {
    std::int64_t value = 0;
    /// A segment's name, if it has one.
    std::string name;
    std::int64_t voxels = 0;
  };
  struct Range {
    double low = 0;
    double high = 0;
  };
  /// In the coordinates that a run of the starter config has.
  struct Extent {
    /// The diagonal of the surface's bounding box.
    double size = 0;
    /// On the surface, in sight in the preview: where the spot and the probe go.
    Vec3 point;
    /// See `typical_edge_length`.
    double edge = 0;
  };
  struct FaceGroup {
    std::string name;
    double area = 0;
    /// On the group, near its middle.
    Vec3 point;
    /// Of all that hangs together with that point. Only the first group needs it.
    double joined_area = 0;
  };
  /// What a wall needs to know, in the same coordinates.
  struct Wall {
    double area = 0;
    /// Of all that hangs together with the spot.
    double joined_area = 0;
    /// The enclosed volume over its surface's area. It is 0 if most of the mesh is open.
    double depth = 0;
    /// The smallest first.
    std::vector<FaceGroup> groups;
  };

  /// As the user typed it.
  std::filesystem::path file;
  bool is_mask = false;
  /// Whether the surface can bound a solid.
  bool is_closed = false;
  /// A mask's non-zero labels, in any order.
  std::vector<Label> labels;
  /// Set, in place of labels, for an image that needs a threshold.
  std::optional<Range> values;
  /// Empty where the file does not tell.
  std::optional<LengthUnit> unit;
  bool has_spacing = true;
  /// Of the mesh, or of the surface of `starter_selection`. Not used without a spacing.
  std::optional<Extent> surface;
  Subject subject = Subject::organ;
  /// Only for a part, which has a `surface` too.
  Wall wall;
};

/// The voxels that the starter config takes: the largest label, or a threshold near the middle of
/// the values. It needs only `labels` and `values`.
Selection starter_selection(const StarterFacts& facts);

/// A commented config that runs as printed. Where the unit or the spacing is unknown it has "?",
/// which `read_config` refuses until the user fills it in.
std::string starter_config(const StarterFacts& facts);

}  // namespace surfheat
