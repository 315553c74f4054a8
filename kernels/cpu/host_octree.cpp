#include "kernels/cpu/host_octree.hpp"

#include "kernels/nearest_point.hpp"

namespace surfheat::cpu {

RawVector<SurfacePoint> HostOctree::find_nearest(const std::vector<Vec3>& queries,
                                                 double max_distance) const {
  constexpr std::size_t queries_per_task = 64;
  RawVector<SurfacePoint> found(queries.size());
  parallel_for(count_of(queries),
               FindNearestPoints<View>{view(), queries.data(), max_distance, found.data()},
               queries_per_task);
  return found;
}

}  // namespace surfheat::cpu
