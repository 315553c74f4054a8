#pragma once

#include <string>

#include "core/errors.hpp"
#include "mesh/surface.hpp"
#include "sim/model/problem.hpp"

/// What the user is told about a region that does not fit the geometry.
namespace surfheat::region {

SettingError undefined_condition(const std::string& key, const Expression& condition,
                                 const Vec3& point);

/// For an array that is missing, or has several components.
SettingError unusable_array(const std::string& key, const std::string& name,
                            const Surface& surface);

SettingError missing_group(const std::string& key, const std::string& name, const Surface& surface,
                           const Problem& problem);

/// For a group's line that is no edge of a triangle.
SettingError stray_line(const std::string& key, const std::string& group, const Vec3& from,
                        const Vec3& to);

/// Says `complaint`, the bounds of `mesh`, which is the clean mesh of `surface`, and the likely
/// cause if one is evident.
SettingError empty_region(const RegionDefinition& definition, const std::string& complaint,
                          const Surface& surface, const TriangleMesh& mesh);

}  // namespace surfheat::region
