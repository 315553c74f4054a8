#include "mesh/repair/glued_triangles.hpp"

#include <stdexcept>

#include "mesh/repair/flip_rounds.hpp"

namespace surfheat {

Mirrored<Index> GluedTriangles::flip_in_rounds(Processor processor, double margin) {
  return surfheat::flip_in_rounds(processor, triangles_, links_, margin);
}

void GluedTriangles::glue(Index a, Index b) {
  links_[a] = link_between(triangles_.data(), a, b);
  links_[b] = link_between(triangles_.data(), b, a);
}

void GluedTriangles::set_lengths(std::span<const std::array<double, 3>> lengths) {
  parallel_for(triangles_.size(), [&](std::size_t i) { triangles_[i].lengths = lengths[i]; });
  parallel_for(side_count(), [&](Index side) {
    if (const Index other = twin(side);
        other != no_index &&
        !are_alike(lengths[side / 3][side % 3], lengths[other / 3][other % 3])) {
      links_[side] = {};
    }
  });
}

Index GluedTriangles::double_triangle(Index triangle) {
  if (side_count() + 3 > largest_glued_side) {
    throw std::length_error("the mesh has too many triangles for intrinsic flips");
  }
  const Index copy = count_of(triangles_);
  triangles_[triangle].share /= 2;
  triangles_.edit().push_back(triangles_[triangle]);
  links_.edit().resize(links_.size() + 3, SideLink{});
  for (int k = 0; k < 3; ++k) {
    const Index side = 3 * triangle + k;
    const Index copy_side = 3 * copy + k;
    const SideLink link = links_[side];
    if (link.side == no_index) {
      continue;
    }
    if (link.side / 3 == triangle) {
      links_[copy_side] = make_link(3 * copy + link.side % 3, link.aligned);
    } else if (is_doubled(link.side / 3)) {
      const SideLink second = second_links_.extract(side).mapped();
      links_[copy_side] = second;
      links_[second.side] = make_link(copy_side, second.aligned);
    } else {
      links_[copy_side] = link;
      second_links_[link.side] = make_link(copy_side, link.aligned);
    }
  }
  return copy;
}

void GluedTriangles::flip(Index side) {
  flip_edge(triangles_.edit().data(), links_.edit().data(), side, [&](Index glued) {
    SideLink& first = links_[twin(glued)];
    return first.side == glued ? &first : &second_links_.at(twin(glued));
  });
}

}  // namespace surfheat
