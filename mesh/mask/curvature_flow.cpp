#include "mesh/mask/curvature_flow.hpp"

#include "kernels/bulk/loops.hpp"
#include "mesh/mask/face_net.hpp"
#include "mesh/mask/flow_point.hpp"

namespace surfheat {
namespace {

// docs/surfaces.md explains the method, and gives the accuracy that these values reach.
constexpr int flow_rounds = 5;
constexpr int steps_per_round = 4;
/// How far curvature is averaged: to about two voxels on each side.
constexpr int blur_passes = 8;
/// The net's Laplacian has eigenvalues up to 2, so steps are stable below 1 + momentum.
constexpr float step_size = 1.2F;
constexpr float momentum = 0.75F;
/// How much a node's anchor counts beside its neighbours, along the surface.
constexpr float tether = 0.5F;
/// The share of the pull along the surface that a round follows. Past 0.44 nodes would swing.
constexpr float slide = 0.3F;
/// The anchor's pull on the thinnest structures, as a multiple of the neighbours'.
constexpr float strongest_hold = 6;
/// Keeps divisions finite where nodes coincide.
constexpr float tiny = 1e-12F;

SURFHEAT_HOST_DEVICE FlowPoint outward(const FaceNet::Node& node) {
  return FlowPoint::along(node.axis, node.outward);
}

/// A node's motion along its normal. Heights are measured from the centre of its voxel face.
struct Motion {
  float height;
  float speed;
  /// At this height, up or down, the tangent plane meets a voxel's centre.
  float limit;
  float anchor_height;
  /// How strongly the anchor pulls: zero on a thick body, and several where the object is thin.
  float hold;
  /// Where curvature is even, the ratio of this node's dent to the blurred dent.
  float share;
};

/// A node's "dent" is how far the mean of its neighbours lies above it. Filling the dent would
/// smooth and shrink the surface. The flow fills only what exceeds the average nearby, which leaves
/// planes, spheres and tubes as they are.
struct Flow {
  Index size;
  const FaceNet::Node* nodes;
  const FaceNet::Around* neighbours;
  /// The voxels' proportions, and a fourth number that is safe to divide by.
  FlowPoint spacing;
  FlowPoint* centres;
  FlowPoint* anchors;
  FlowPoint* points;
  FlowPoint* normals;
  FlowPoint* next;
  Motion* motions;
  /// Three numbers a node: what is to be blurred, and room for that.
  std::array<float*, 3> numbers;

  SURFHEAT_HOST_DEVICE float dent(const FlowPoint* among, Index node,
                                  const FlowPoint& normal) const {
    const auto [a, b, c, d] = FaceNet::Around(neighbours[node]).nodes;
    return dot(0.25F * ((among[a] + among[c]) + (among[b] + among[d])) - among[node], normal);
  }

  SURFHEAT_HOST_DEVICE FlowPoint normal_at(Index node) const {
    const auto [a, b, c, d] = FaceNet::Around(neighbours[node]).nodes;
    const FaceNet::Node face = nodes[node];
    const FlowPoint normal =
        cross(face.pinned[0] ? FlowPoint::along((face.axis + 1) % 3, 1) : points[a] - points[c],
              face.pinned[1] ? FlowPoint::along((face.axis + 2) % 3, face.outward)
                             : points[b] - points[d]);
    return (1 / std::sqrt(dot(normal, normal) + tiny)) * normal;
  }

  /// Slides the node along the surface, to even out the triangles, and measures its heights anew.
  /// Returns what its dent is proportional to on a sphere in physical space, whatever the voxels'
  /// shape.
  SURFHEAT_HOST_DEVICE float spread(Index node) const {
    const FlowPoint point = points[node];
    const FlowPoint normal = normals[node];
    // Long edges pull hardest, which keeps small triangles from shrinking further.
    FlowPoint pull{};
    float weight = tiny;
    FlowPoint physical_squares = FlowPoint::all(tiny);
    for (const Index other : neighbours[node].nodes) {
      const FlowPoint edge = points[other] - point;
      pull = pull + dot(edge, edge) * edge;
      weight += dot(edge, edge);
      physical_squares = physical_squares + (edge * spacing) * (edge * spacing);
    }
    pull = slide * ((1 / weight) * pull + tether * (anchors[node] - point));
    const FlowPoint slid = clamped(point + pull - dot(pull, normal) * normal - centres[node], 0.5F);
    next[node] = slid + centres[node];
    Motion& motion = motions[node];
    motion.height = dot(slid, normal);
    motion.anchor_height = dot(anchors[node] - centres[node], normal);
    motion.limit = 0.5F * std::max(dot(normal, outward(nodes[node])), 0.0F);
    const FlowPoint physical = normal / spacing;
    return sum_of(physical_squares) * (std::sqrt(dot(physical, physical)) + tiny);
  }
};

/// Replaces each value by the mean of itself and its neighbours, `passes` times, in turn into `a`
/// and `b`. Returns the last of those.
template <class Value>
const Value* blur(const Flow& flow, int passes, const Value* from, Value* a, Value* b) {
  const FaceNet::Around* const neighbours = flow.neighbours;
  for (int pass = 0; pass < passes; ++pass) {
    Value* const to = pass % 2 == 0 ? a : b;
    bulk::for_each(
        flow.size, SURFHEAT_LAMBDA(Index node) {
          const auto [p, q, r, s] = FaceNet::Around(neighbours[node]).nodes;
          to[node] = 0.2F * (from[node] + (from[p] + from[r]) + (from[q] + from[s]));
        });
    from = to;
  }
  return from;
}

const float* blur_numbers(const Flow& flow, int passes) {
  return blur<float>(flow, passes, flow.numbers[0], flow.numbers[1], flow.numbers[2]);
}

/// The staircase cuts off the voxels' convex edges, and fills their concave ones. Moving a node out
/// by a tenth of a voxel for each convex edge, and in for each concave one, makes up for it: a lone
/// voxel needs 0.41 for its four, and a line of voxels 0.21 for two. The count is blurred, or it
/// would sharpen every step.
void place_anchors(const Flow& flow) {
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) {
        flow.numbers[0][node] = -8 * flow.dent(flow.centres, node, outward(flow.nodes[node]));
      });
  const float* const edges = blur_numbers(flow, 3);
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) {
        flow.points[node] = flow.anchors[node] =
            flow.centres[node] + 0.1F * edges[node] * outward(flow.nodes[node]);
      });
}

/// On a staircase, however steep, no two faces look opposite ways, so the sizes of the blurred face
/// normal's components sum to one. What cancels is a thin structure, which the flow would drain
/// into its thicker neighbours. Cubing it leaves gently curved surfaces free.
void hold_thin_places(const Flow& flow) {
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) { flow.normals[node] = outward(flow.nodes[node]); });
  const auto* const means =
      blur<FlowPoint>(flow, blur_passes, flow.normals, flow.next, flow.normals);
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) {
        const float cancelled = std::max(1 - sum_of(sizes_of(means[node])), 0.0F);
        flow.motions[node] = {.hold = strongest_hold * cancelled * cancelled * cancelled};
      });
}

/// Into `next`.
void spread_nodes(const Flow& flow) {
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) { flow.normals[node] = flow.normal_at(node); });
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) { flow.numbers[0][node] = flow.spread(node); });
  const float* const means = blur_numbers(flow, blur_passes);
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) {
        flow.motions[node].share = flow.numbers[0][node] / means[node];
      });
}

void move_along_normals(const Flow& flow) {
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) {
        flow.numbers[0][node] = flow.dent(flow.points, node, flow.normals[node]);
      });
  const float* const means = blur_numbers(flow, blur_passes);
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) {
        Motion& motion = flow.motions[node];
        const auto [height, speed, limit, anchor_height, hold, share] = motion;
        const float force =
            flow.numbers[0][node] - share * means[node] + hold * (anchor_height - height);
        motion.height = std::min(
            std::max(height + momentum * speed + step_size * force / (1 + hold), -limit), limit);
        motion.speed = motion.height - height;
        flow.points[node] = flow.points[node] + motion.speed * flow.normals[node];
      });
}

/// Returns where the nodes end.
const FlowPoint* run_flow(Flow flow) {
  place_anchors(flow);
  hold_thin_places(flow);
  for (int round = 0; round < flow_rounds; ++round) {
    spread_nodes(flow);
    std::swap(flow.points, flow.next);
    for (int step = 0; step < steps_per_round; ++step) {
      move_along_normals(flow);
    }
  }
  return flow.points;
}

void centre_hubs(const StaircaseView view, Index count, Vec3* points) {
  bulk::for_each(
      count, SURFHEAT_LAMBDA(Index vertex) {
        if (view.sites[vertex].is_hub()) {
          Vec3 sum;
          for (const Edge& far_edge : view.fans[vertex]) {
            sum += points[far_edge[0]];
          }
          points[vertex] = view.within_reach(vertex, sum / count_of(view.fans[vertex]));
        }
      });
}

}  // namespace

void even_out_curvature(Here /*on*/, const Staircase& staircase, Mirrored<Vec3>& points) {
  const FaceNet net = face_net_of(here, staircase);
  const std::size_t size = net.size();
  Mirrored<FlowPoint> vectors(here, 5 * size);
  Mirrored<Motion> motions(here, size);
  Mirrored<float> numbers(here, 3 * size);
  FlowPoint* const vector = vectors.edit_on(here);
  float* const number = numbers.edit_on(here);
  const FlowPoint spacing = FlowPoint::of(staircase.mask.grid.spacing());
  const Flow flow{
      net.size(),
      net.nodes.on(here),
      net.neighbours.on(here),
      spacing / FlowPoint::all(std::sqrt(dot(spacing, spacing))) + FlowPoint::along(3, 1),
      vector,
      vector + size,
      vector + 2 * size,
      vector + 3 * size,
      vector + 4 * size,
      motions.edit_on(here),
      {number, number + size, number + 2 * size}};
  const StaircaseView view = staircase.on(here);
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) {
        flow.centres[node] = FlowPoint::of(view.sites[flow.nodes[node].vertex].point());
      });
  const FlowPoint* const smooth = run_flow(flow);
  Vec3* const moved = points.edit_on(here);
  bulk::for_each(
      flow.size, SURFHEAT_LAMBDA(Index node) {
        const Index vertex = flow.nodes[node].vertex;
        moved[vertex] = view.within_reach(vertex, smooth[node].widened());
      });
  centre_hubs(view, staircase.size(), moved);
}

}  // namespace surfheat
