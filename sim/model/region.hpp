#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "mesh/mask/selection.hpp"
#include "sim/model/value.hpp"

/// The ways to say which part of a surface is meant. Lengths are in the geometry's unit.
namespace surfheat::region {

/// The two regions that always exist.
inline constexpr const char* all = "all";
inline constexpr const char* boundary = "boundary";

/// For a region that has only `except`.
struct Everything {};

struct Sphere {
  Vec3 centre;
  double radius = 0;
};

struct Box {
  Vec3 min;
  Vec3 max;
};

/// Where an expression of position and normal is not zero.
struct Where {
  Expression condition;
};

/// Where a point or cell array of the geometry has one of the values.
struct ArrayIs {
  std::string array;
  std::vector<double> values;
};

/// Where `inside` is not zero: the nearest voxel of an image has the label.
struct InImage {
  SampledField inside;
  /// The voxels themselves, for a solid's cells.
  std::shared_ptr<const Mask> voxels;
};

/// The open edges whose two ends satisfy the condition.
struct BoundaryWhere {
  Expression condition;
};

/// The open edges that the removal of a region left.
struct Rim {
  std::string removed;
};

/// The loop of open edges that comes nearest to the point.
struct LoopNear {
  Vec3 point;
};

struct NamedGroup {
  std::string group;
};

struct Union {
  std::vector<std::string> regions;
};

struct Intersection {
  std::vector<std::string> regions;
};

}  // namespace surfheat::region

namespace surfheat {

/// An entry of [regions]. Its key is "regions." and its name. The regions that it names exist, and
/// none leads back to it.
struct RegionDefinition {
  std::string name;
  std::variant<region::Everything, region::Sphere, region::Box, region::Where, region::ArrayIs,
               region::InImage, region::BoundaryWhere, region::Rim, region::LoopNear,
               region::NamedGroup, region::Union, region::Intersection>
      form;
  std::vector<std::string> except;
};

}  // namespace surfheat
