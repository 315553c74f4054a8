#include "kernels/render/lighting.hpp"

namespace surfheat::rendering {

Grouped<Index, Index> triangles_by_vertex(const Octree& tree) {
  return group_by_key<Index, Index>(static_cast<Index>(tree.coordinates.size() / 3),
                                    count_of(tree.triangles), [&](Index place, const auto& put) {
                                      for (const Index vertex : tree.triangles[place].vertices) {
                                        put(vertex, place);
                                      }
                                    });
}

}  // namespace surfheat::rendering
