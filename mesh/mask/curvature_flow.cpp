#include "mesh/mask/curvature_flow.hpp"

#include <Eigen/Geometry>

#include "mesh/mask/face_net.hpp"

namespace surfheat {
namespace {

/// In index space. The fourth number is zero: it lets one SIMD register hold a point.
using Point = Eigen::Vector4f;

// docs/surfaces.md explains the method, and gives the accuracy that these values reach.
constexpr int rounds = 5;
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

Point to_point(const Vec3& a) {
  return Eigen::Vector4d(a.x, a.y, a.z, 0).cast<float>();
}

Point unit_vector(int axis, float sign = 1) {
  static const Eigen::Matrix4f identity = Eigen::Matrix4f::Identity();
  return sign * identity.col(axis % 3);
}

Point outward(const FaceNet::Node& node) {
  return unit_vector(node.axis, node.outward);
}

/// A node's motion along its normal. Heights are measured from the centre of its voxel face.
struct Motion {
  float height = 0;
  float speed = 0;
  /// At this height, up or down, the tangent plane meets a voxel's centre.
  float limit = 0;
  float anchor_height = 0;
  /// How strongly the anchor pulls: zero on a thick body, and several where the object is thin.
  float hold = 0;
  /// The node's dent, less the anchor's pull.
  float force = 0;
  /// Where curvature is even, the ratio of this node's dent to the blurred dent.
  float share = 0;
};

/// A node's "dent" is how far the mean of its neighbours lies above it. Filling the dent would
/// smooth and shrink the surface. The flow fills only what exceeds the average nearby, which leaves
/// planes, spheres and tubes as they are.
class Flow {
 public:
  Flow(const Staircase& staircase, const FaceNet& net)
      : net_(net),
        spacing_(to_point(staircase.mask.grid.spacing()).normalized() + Point::UnitW()),
        centres_(net.size()),
        anchors_(net.size()),
        points_(net.size()),
        normals_(net.size()),
        next_(net.size()),
        motions_(net.size()),
        blurred_(net.size()),
        scratch_(net.size()) {
    parallel_for(net.size(), [&](Index node) {
      centres_[node] = to_point(staircase.sites[net.nodes[node].vertex].point());
    });
    place_anchors();
    hold_thin_places();
  }

  const RawVector<Point>& run() {
    for (int round = 0; round < rounds; ++round) {
      spread_nodes();
      for (int step = 0; step < steps_per_round; ++step) {
        move_along_normals();
      }
    }
    return points_;
  }

 private:
  /// From the node to the mean of its neighbours.
  Point to_neighbours(const RawVector<Point>& points, Index node) const {
    const auto [a, b, c, d] = net_.neighbours[node];
    return 0.25F * ((points[a] + points[c]) + (points[b] + points[d])) - points[node];
  }

  /// The staircase cuts off the voxels' convex edges, and fills their concave ones. Moving a node
  /// out by a tenth of a voxel for each convex edge, and in for each concave one, makes up for it:
  /// a lone voxel needs 0.41 for its four, and a line of voxels 0.21 for two. The count is blurred,
  /// or it would sharpen every step.
  void place_anchors() {
    parallel_for(net_.size(), [&](Index node) {
      blurred_[node] = -8 * to_neighbours(centres_, node).dot(outward(net_.nodes[node]));
    });
    net_.blur(3, blurred_, scratch_);
    parallel_for(net_.size(), [&](Index node) {
      points_[node] = anchors_[node] =
          centres_[node] + 0.1F * blurred_[node] * outward(net_.nodes[node]);
    });
  }

  /// On a staircase, however steep, no two faces look opposite ways, so the sizes of the blurred
  /// face normal's components sum to one. What cancels is a thin structure, which the flow would
  /// drain into its thicker neighbours. Cubing it leaves gently curved surfaces free.
  void hold_thin_places() {
    parallel_for(net_.size(), [&](Index node) { normals_[node] = outward(net_.nodes[node]); });
    net_.blur(blur_passes, normals_, next_);
    parallel_for(net_.size(), [&](Index node) {
      const float cancelled = std::max(1 - normals_[node].lpNorm<1>(), 0.0F);
      motions_[node] = {.hold = strongest_hold * cancelled * cancelled * cancelled};
    });
  }

  Point normal_at(Index node) const {
    const auto [a, b, c, d] = net_.neighbours[node];
    const FaceNet::Node& face = net_.nodes[node];
    const Point u = face.pinned[0] ? unit_vector(face.axis + 1) : Point(points_[a] - points_[c]);
    const Point v =
        face.pinned[1] ? unit_vector(face.axis + 2, face.outward) : Point(points_[b] - points_[d]);
    const Point normal = u.cross3(v);
    return normal * (1 / std::sqrt(normal.squaredNorm() + tiny));
  }

  /// Renews the normals, and slides each node along the surface to even out the triangles.
  void spread_nodes() {
    parallel_for(net_.size(), [&](Index node) {
      // Long edges pull hardest, which keeps small triangles from shrinking further.
      Point pull = Point::Zero();
      float weight = tiny;
      Point physical_squares = Point::Constant(tiny);
      for (const Index other : net_.neighbours[node]) {
        const Point edge = points_[other] - points_[node];
        pull += edge.squaredNorm() * edge;
        weight += edge.squaredNorm();
        physical_squares += edge.cwiseProduct(spacing_).cwiseAbs2();
      }
      const Point normal = normals_[node] = normal_at(node);
      pull = slide * (pull * (1 / weight) + tether * (anchors_[node] - points_[node]));
      const Point slid = points_[node] + pull - pull.dot(normal) * normal;
      const Point move = (slid - centres_[node]).cwiseMax(-0.5F).cwiseMin(0.5F);
      next_[node] = centres_[node] + move;

      Motion& motion = motions_[node];
      motion.height = move.dot(normal);
      motion.anchor_height = (anchors_[node] - centres_[node]).dot(normal);
      motion.limit = 0.5F * std::max(normal.dot(outward(net_.nodes[node])), 0.0F);
      // On a sphere in physical space the dent is proportional to this, whatever the voxels' shape.
      motion.share = physical_squares.sum() * (normal.cwiseQuotient(spacing_).norm() + tiny);
      blurred_[node] = motion.share;
    });
    points_.swap(next_);
    net_.blur(blur_passes, blurred_, scratch_);
    parallel_for(net_.size(), [&](Index node) { motions_[node].share /= blurred_[node]; });
  }

  void move_along_normals() {
    parallel_for(net_.size(), [&](Index node) {
      motions_[node].force = blurred_[node] = to_neighbours(points_, node).dot(normals_[node]);
    });
    net_.blur(blur_passes, blurred_, scratch_);
    parallel_for(net_.size(), [&](Index node) {
      Motion& motion = motions_[node];
      const float force = motion.force - motion.share * blurred_[node] +
                          motion.hold * (motion.anchor_height - motion.height);
      const float wanted =
          motion.height + momentum * motion.speed + step_size * force / (1 + motion.hold);
      const float height = std::min(std::max(wanted, -motion.limit), motion.limit);
      motion.speed = height - motion.height;
      motion.height = height;
      points_[node] += motion.speed * normals_[node];
    });
  }

  const FaceNet& net_;
  /// The voxels' proportions, and a fourth number that is safe to divide by.
  Point spacing_;
  RawVector<Point> centres_;
  RawVector<Point> anchors_;
  RawVector<Point> points_;
  RawVector<Point> normals_;
  RawVector<Point> next_;
  RawVector<Motion> motions_;
  RawVector<float> blurred_;
  RawVector<float> scratch_;
};

/// Puts each hub in the middle of its polygon.
void centre_hubs(const Staircase& staircase, std::vector<Vec3>& points) {
  parallel_for(count_of(points), [&](Index vertex) {
    if (staircase.sites[vertex].is_hub()) {
      Vec3 sum;
      for (const Edge& far_edge : staircase.fans[vertex]) {
        sum += points[far_edge[0]];
      }
      points[vertex] = staircase.within_reach(vertex, sum / count_of(staircase.fans[vertex]));
    }
  });
}

}  // namespace

void even_out_curvature(const Staircase& staircase, std::vector<Vec3>& points) {
  const FaceNet net(staircase);
  Flow flow(staircase, net);
  const RawVector<Point>& smooth = flow.run();
  parallel_for(net.size(), [&](Index node) {
    const Index vertex = net.nodes[node].vertex;
    points[vertex] =
        staircase.within_reach(vertex, {smooth[node].x(), smooth[node].y(), smooth[node].z()});
  });
  centre_hubs(staircase, points);
}

}  // namespace surfheat
