#include "sim/radiation/exposures.hpp"

#include <cmath>
#include <tuple>

#include "mesh/repair/triangles.hpp"
#include "sim/assembly/conditions.hpp"

namespace surfheat {

namespace {

/// What one corner of a triangle has in one patch.
struct CornerPart {
  Index patch;
  Index corner;
  float area;
  rays::Float3 offset;
};

/// Returns how many patches there are.
Index sort_by_patch(std::span<CornerPart> parts) {
  std::ranges::sort(parts, {}, [](const CornerPart& part) {
    return std::tuple(part.patch, part.corner, part.area, part.offset.x, part.offset.y,
                      part.offset.z);
  });
  Index count = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    count += i == 0 || parts[i].patch != parts[i - 1].patch ? 1 : 0;
  }
  return count;
}

/// A port's parts in one patch become an exposure. Its first is at `starts[port]`.
PackedExchange merge_parts(const Buckets<CornerPart>& parts, const RawVector<Index>& starts,
                           Index sites) {
  const RawVector<Index> first_parts =
      prefix_sums<Index>(parts.key_count(), [&](Index port) { return parts[port].size(); });
  PackedExchange exchange{nullptr, RawVector<Exposure>(starts.back()),
                          RawVector<Index>(starts.back() + 1),
                          RawVector<CornerShare>(first_parts.back())};
  exchange.corner_starts.back() = first_parts.back();
  parallel_for(parts.key_count(), [&](Index port) {
    const std::span<const CornerPart> own = parts[port];
    for (Index at = starts[port], i = 0; at < starts[port + 1]; ++at) {
      Exposure exposure{port / 2 < sites ? port / 2 : no_index, own[i].patch, 0, {}, port % 2 == 1};
      Vec3 moment;
      exchange.corner_starts[at] = first_parts[port] + i;
      for (; i < count_of(own) && own[i].patch == exposure.patch; ++i) {
        exposure.area += own[i].area;
        moment += own[i].area * rays::widened(own[i].offset);
        exchange.corners[first_parts[port] + i] = {own[i].corner, own[i].area};
      }
      exposure.offset = rays::narrowed(moment / exposure.area);
      exchange.exposures[at] = exposure;
    }
  });
  return exchange;
}

}  // namespace

BandPorts::BandPorts(const SceneCover& cover, const Problem& problem,
                     const std::vector<Index>& band, Buckets<Claim> claims,
                     std::span<const Index> row_of_vertex,
                     const std::function<Footprint(Index)>& footprint_of,
                     std::vector<PackedTerm>& terms)
    : cover_(cover), claims_(std::move(claims)) {
  const double square_metres =
      std::pow(cover.domain.metres() * cover.scene.traced().tree()->unit, 2);
  for (const Index index : band) {
    const std::vector<Index>& rows = terms[index].rows;
    const Index first = count_of(site_areas_);
    const auto site_of = [&](Index vertex) {
      const auto found = std::ranges::lower_bound(rows, row_of_vertex[vertex]);
      return found != rows.end() && *found == row_of_vertex[vertex]
                 ? first + static_cast<Index>(found - rows.begin())
                 : no_index;
    };
    const Condition& condition = problem.conditions[index];
    const Member& member =
        members_
            .emplace(index, Member{first, first + count_of(rows), footprint_of(index),
                                   1 / (condition.sides * square_metres),
                                   tabulate(cover.domain.mesh().vertex_count(), site_of)})
            .first->second;
    site_areas_.resize(member.end_site, 0);
    port_areas_.resize(2 * site_areas_.size(), 0);
    weigh_ports(index, condition, terms[index]);
  }
  BoolArray acts(2 * std::size_t{1} * cover.scene.traced().sheets().chart_count);
  parallel_for(2 * claims_.key_count(), [&](Index face) {
    if (acts_on(face / 2, face % 2 == 1)) {
      set_shared(acts[cover.root_under(face / 2, face % 2 == 1)]);
    }
  });
  roots_.assign(std::begin(acts), std::end(acts));
}

// A term's weights come from flipped triangles, as the capacities do, so the ports are scaled to
// them.
void BandPorts::weigh_ports(Index index, const Condition& condition, PackedTerm& term) {
  const Member& member = members_.at(index);
  std::vector<double> on_faces(term.rows.size());
  std::vector<double> on_edges(term.rows.size());
  const auto for_each_corner = [&](Index element_index, const auto& add) {
    const Footprint::Element element = member.footprint[element_index];
    for (int k = 0; k < 3; ++k) {
      if (const Index site = member.sites[element.targets[k]]; site != no_index) {
        add(site, element.measure * element.shares[k] * member.per_measure);
      }
    }
  };
  for (Index triangle = 0; triangle < claims_.key_count(); ++triangle) {
    const std::span<const Claim> claims = claims_[triangle];
    if (const auto claim = std::ranges::find(claims, index, &Claim::condition);
        claim != claims.end()) {
      for_each_corner(triangle, [&](Index site, double area) {
        on_faces[site - member.first_site] += area;
        port_areas_[2 * site + 0] += claim->has(false) ? area : 0;
        port_areas_[2 * site + 1] += claim->has(true) ? area : 0;
      });
    }
  }
  for (Index edge = claims_.key_count(); edge < member.footprint.size(); ++edge) {
    for_each_corner(edge, [&](Index site, double area) {
      on_edges[site - member.first_site] += condition.sides * area;
    });
  }
  const double per_area =
      (condition.sun ? 1 : stefan_boltzmann) / (condition.sides * member.per_measure);
  parallel_for(count_of(term.rows), [&](Index i) {
    const Index site = member.first_site + i;
    const double scale = on_faces[i] > 0 ? std::max(term.weights[i] / per_area - on_edges[i], 0.0) /
                                               (condition.sides * on_faces[i])
                                         : 0;
    const double faces =
        (port_areas_[2 * site + 0] *= scale) + (port_areas_[2 * site + 1] *= scale);
    site_areas_[site] = faces > 0 ? faces + on_edges[i] : term.weights[i] / per_area;
    term.weights[i] = condition.takes_any_side ? per_area * site_areas_[site] : term.weights[i];
  });
}

RawVector<double> BandPorts::front_shares(Index condition) const {
  const Member& member = members_.at(condition);
  return tabulate(member.end_site - member.first_site, [&](Index i) {
    const double front = port_areas_[2 * (member.first_site + i) + 0];
    const double back = port_areas_[2 * (member.first_site + i) + 1];
    return back > 0 ? std::min(front / (front + back), 1 - 1e-15) : 1;
  });
}

std::array<Vec3, 3> BandPorts::corners_of(Index triangle) const {
  const rays::RayTree& tree = *cover_.scene.traced().tree();
  const auto [a, b, c] = cover_.domain.mesh().corners(triangle);
  return {tree.own_point(a), tree.own_point(b), tree.own_point(c)};
}

template <class Visit>
void BandPorts::cut(const RadiationPatches& patches, Index triangle, bool is_back,
                    const std::array<Vec3, 3>& corners, const Visit& visit) const {
  const TracedSheets& traced = cover_.scene.traced();
  const Index face = cover_.face_under(triangle, is_back);
  const Vec3 normal = traced.tree()->normal_of(face);
  const auto descend = [&](const auto& self, Index node) -> void {
    const rays::PatchNode& plane = patches.tree.nodes[node];
    if (plane.axis == rays::PatchNode::leaf) {
      for_each_piece(corners, patches.list[plane.next].cell,
                     [&](const std::array<Vec3, 3>& piece, const Vec3& weights) {
                       visit(plane.next, piece, weights);
                     });
      return;
    }
    const Reach reach = reach_of(plane, corners, normal);
    if (reach.is_below) {
      self(self, plane.next);
    }
    if (reach.is_above) {
      self(self, plane.next + 1);
    }
  };
  descend(descend,
          cover_.is_given ? patches.tree.node_of_face[face] : cover_.root_under(triangle, is_back));
}

template <class Put>
void BandPorts::put_parts(const ViewedPatches& viewed, const PatchViews& views, bool is_sunlight,
                          Index triangle, bool is_back, const Put& put) const {
  const TriangleMesh& mesh = cover_.domain.mesh();
  const Index side = is_back ? 1 : 0;

  const std::array<Vec3, 3> corners = corners_of(triangle);
  const double whole = triangle_area(corners);
  cut(viewed.patches, triangle, is_back, corners,
      [&](Index patch, const std::array<Vec3, 3>& piece, const Vec3& weights) {
        const double share = triangle_area(piece) / whole * viewed.open_shares[patch];
        const Vec3 centroid = triangle_centroid(piece);
        const auto put_corner = [&](Index site, int k, double area) {
          // The centroid of the corner's linear weight, exactly so for a whole triangle.
          const Vec3 place = centroid + std::min(share, 1.0) / 4 * (corners[k] - centroid);
          if (const auto own = static_cast<float>(area * share * weights[k]);
              site != no_index && own > 0) {
            put(2 * site + side,
                CornerPart{patch, 3 * triangle + k, own,
                           rays::narrowed(place - viewed.patches.list[patch].centroid)});
          }
        };
        double bare = is_sunlight && views.has_links(patch) ? 1 : 0;
        for (const Claim& claim : claims_[triangle]) {
          if (claim.has(is_back)) {
            bare -= claim.cover;
            const Member& member = members_.at(claim.condition);
            const Footprint::Element element = member.footprint[triangle];
            for (int k = 0; k < 3; ++k) {
              put_corner(member.sites[element.targets[k]], k,
                         3 * element.shares[k] * element.measure * member.per_measure);
            }
          }
        }
        for (int k = 0; k < 3 && bare > 1e-3; ++k) {
          put_corner(count_of(site_areas_) + mesh.triangles[triangle][k], k, bare * whole);
        }
      });
}

// Rows and columns are scaled in turn: the ports to their true areas, and the patches back to
// theirs.
void BandPorts::fit_areas(const RawVector<Index>& starts, Index patches,
                          RawVector<Exposure>& exposures) const {
  constexpr int most_rounds = 20;
  const auto by_patch = [&] {
    std::vector<double> sums(patches);
    for (const Exposure& exposure : exposures) {
      sums[exposure.patch] += exposure.area;
    }
    return sums;
  };
  const std::vector<double> goals = by_patch();
  std::vector<double> factors(patches, 1);
  for (int round = 0; round < most_rounds; ++round) {
    parallel_for(count_of(port_areas_), [&](Index port) {
      const std::span own(exposures.data() + starts[port], exposures.data() + starts[port + 1]);
      double sum = 0;
      for (Exposure& exposure : own) {
        sum += exposure.area *= factors[exposure.patch];
      }
      for (Exposure& exposure : own) {
        exposure.area *= sum > 0 ? port_areas_[port] / sum : 0;
      }
    });
    std::ranges::transform(goals, by_patch(), factors.begin(),
                           [](double goal, double sum) { return sum > 0 ? goal / sum : 1; });
    if (std::ranges::all_of(factors, [](double factor) { return std::abs(factor - 1) < 3e-3; })) {
      break;
    }
  }
}

PackedExchange BandPorts::expose(const ViewedPatches& viewed, bool is_sunlight) const {
  const Index sites = count_of(site_areas_);
  const std::shared_ptr<const PatchViews> views = viewed.views_from(roots());
  BoolArray reflects(roots_.size());
  for (Index patch = 0; is_sunlight && patch < views->size(); ++patch) {
    reflects[viewed.patches.list[patch].root] |= views->has_links(patch);
  }
  const Index ports = 2 * (sites + (any_true(reflects) ? cover_.domain.mesh().vertex_count() : 0));
  Buckets<CornerPart> parts(ports, claims_.key_count(), [&](Index triangle, const auto& put) {
    for (const bool is_back : {false, true}) {
      if (acts_on(triangle, is_back) || reflects[cover_.root_under(triangle, is_back)]) {
        put_parts(viewed, *views, is_sunlight, triangle, is_back, put);
      }
    }
  });

  const RawVector<Index> starts =
      prefix_sums<Index>(ports, [&](Index port) { return sort_by_patch(parts[port]); });
  PackedExchange exchange = merge_parts(parts, starts, sites);
  exchange.views = views;
  fit_areas(starts, viewed.views->size(), exchange.exposures);
  if (!is_sunlight) {
    exchange.corner_starts = RawVector<Index>();
    exchange.corners = RawVector<CornerShare>();
    std::erase_if(exchange.exposures,
                  [&](const Exposure& each) { return !views->has_links(each.patch); });
  }
  return exchange;
}

std::vector<Unresolved> BandPorts::unresolved(const ViewedPatches& viewed, double ratio) const {
  const TriangleMesh& mesh = cover_.domain.mesh();
  const double unit = cover_.scene.traced().tree()->unit;
  return collect<Unresolved>(
      mesh.triangle_count(), [&](Index triangle, std::vector<Unresolved>& found) {
        double edge = HUGE_VAL;
        for (const bool is_back : {false, true}) {
          if (acts_on(triangle, is_back)) {
            cut(viewed.patches, triangle, is_back, corners_of(triangle),
                [&](Index patch, const auto& /*piece*/, const Vec3& /*weights*/) {
                  edge = viewed.views->has_links(patch)
                             ? std::min(edge, ratio * unit * viewed.patches.list[patch].size)
                             : edge;
                });
          }
        }
        if (longest_side(mesh.corners(triangle)) > edge) {
          found.push_back({triangle, edge});
        }
      });
}

}  // namespace surfheat
