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
  static constexpr std::array<std::array<float, 4>, 3> units{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  return sign * Point::Map(units[axis % 3].data());
}

Point outward(const FaceNet::Node& node) {
  return unit_vector(node.axis, node.outward);
}

/// A node's motion along its normal. Heights are measured from the centre of its voxel face. Each
/// quantity has an array of its own, so that one SIMD instruction moves several nodes.
struct Motions {
  explicit Motions(Index nodes)
      : height(nodes),
        speed(filled(nodes, 0.0F)),
        limit(nodes),
        anchor_height(nodes),
        hold(nodes),
        dent(nodes),
        share(nodes) {}

  RawVector<float> height;
  RawVector<float> speed;
  /// At this height, up or down, the tangent plane meets a voxel's centre.
  RawVector<float> limit;
  RawVector<float> anchor_height;
  /// How strongly the anchor pulls: zero on a thick body, and several where the object is thin.
  RawVector<float> hold;
  RawVector<float> dent;
  /// Where curvature is even, the ratio of this node's dent to the blurred dent.
  RawVector<float> share;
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
  float dent(const RawVector<Point>& points, Index node, const Point& normal) const {
    const auto [a, b, c, d] = net_.neighbours[node];
    return (0.25F * ((points[a] + points[c]) + (points[b] + points[d])) - points[node]).dot(normal);
  }

  /// The staircase cuts off the voxels' convex edges, and fills their concave ones. Moving a node
  /// out by a tenth of a voxel for each convex edge, and in for each concave one, makes up for it:
  /// a lone voxel needs 0.41 for its four, and a line of voxels 0.21 for two. The count is blurred,
  /// or it would sharpen every step.
  void place_anchors() {
    parallel_for(net_.size(), [&](Index node) {
      blurred_[node] = -8 * dent(centres_, node, outward(net_.nodes[node]));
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
      motions_.hold[node] = strongest_hold * cancelled * cancelled * cancelled;
    });
  }

  /// Not of unit length.
  Point normal_at(Index node) const {
    const auto [a, b, c, d] = net_.neighbours[node];
    const FaceNet::Node& face = net_.nodes[node];
    const Point u = face.pinned[0] ? unit_vector(face.axis + 1) : Point(points_[a] - points_[c]);
    const Point v =
        face.pinned[1] ? unit_vector(face.axis + 2, face.outward) : Point(points_[b] - points_[d]);
    return u.cross3(v);
  }

  /// Where the node slides to along the surface, to even out the triangles, from its face's centre.
  Point slide_of(Index node) const {
    // Long edges pull hardest, which keeps small triangles from shrinking further.
    Point pull = Point::Zero();
    float weight = tiny;
    for (const Index other : net_.neighbours[node]) {
      const Point edge = points_[other] - points_[node];
      pull += edge.squaredNorm() * edge;
      weight += edge.squaredNorm();
    }
    pull = slide * (pull * (1 / weight) + tether * (anchors_[node] - points_[node]));
    const Point slid = points_[node] + pull - pull.dot(normals_[node]) * normals_[node];
    return (slid - centres_[node]).cwiseMax(-0.5F).cwiseMin(0.5F);
  }

  /// On a sphere in physical space the dent is proportional to this, whatever the voxels' shape.
  float dent_scale(Index node) const {
    Point physical_squares = Point::Constant(tiny);
    for (const Index other : net_.neighbours[node]) {
      physical_squares += (points_[other] - points_[node]).cwiseProduct(spacing_).cwiseAbs2();
    }
    return physical_squares.sum() * (normals_[node].cwiseQuotient(spacing_).norm() + tiny);
  }

  /// Renews the normals, slides the nodes, and measures their heights anew.
  void spread_nodes() {
    parallel_chunks(net_.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
      // Each stage waits for the last. In short loops, the processor overlaps several nodes.
      const auto for_each_node = [&](const auto& stage) {
        for (std::size_t node = begin; node < end; ++node) {
          stage(static_cast<Index>(node));
        }
      };
      for_each_node([&](Index node) { normals_[node] = normal_at(node); });
      for_each_node([&](Index node) {
        normals_[node] *= 1 / std::sqrt(normals_[node].squaredNorm() + tiny);
      });
      for_each_node([&](Index node) { next_[node] = slide_of(node); });
      for_each_node([&](Index node) { motions_.share[node] = blurred_[node] = dent_scale(node); });
      for_each_node([&](Index node) {
        const Point normal = normals_[node];
        motions_.height[node] = next_[node].dot(normal);
        motions_.anchor_height[node] = (anchors_[node] - centres_[node]).dot(normal);
        motions_.limit[node] = 0.5F * std::max(normal.dot(outward(net_.nodes[node])), 0.0F);
        next_[node] += centres_[node];
      });
    });
    points_.swap(next_);
    net_.blur(blur_passes, blurred_, scratch_);
    parallel_for(net_.size(), [&](Index node) { motions_.share[node] /= blurred_[node]; });
  }

  void move_along_normals() {
    parallel_for(net_.size(), [&](Index node) {
      motions_.dent[node] = blurred_[node] = dent(points_, node, normals_[node]);
    });
    net_.blur(blur_passes, blurred_, scratch_);
    parallel_chunks(net_.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
      const auto of = [&](RawVector<float>& values) {
        return Eigen::ArrayXf::Map(&values[begin], static_cast<Eigen::Index>(end - begin));
      };
      auto height = of(motions_.height);
      auto speed = of(motions_.speed);
      auto next_height = of(scratch_);
      const auto hold = of(motions_.hold);
      const auto limit = of(motions_.limit);
      const auto force = of(motions_.dent) - of(motions_.share) * of(blurred_) +
                         hold * (of(motions_.anchor_height) - height);
      next_height =
          (height + momentum * speed + step_size * force / (1 + hold)).max(-limit).min(limit);
      speed = next_height - height;
      height = next_height;
      for (std::size_t node = begin; node < end; ++node) {
        points_[node] += motions_.speed[node] * normals_[node];
      }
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
  Motions motions_;
  RawVector<float> blurred_;
  RawVector<float> scratch_;
};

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
}

}  // namespace surfheat
