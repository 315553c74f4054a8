#pragma once

#include <cstdint>
#include <vector>

#include "core/index.hpp"
#include "kernels/field.hpp"
#include "kernels/render/camera.hpp"
#include "kernels/render/colour.hpp"

namespace surfheat {

namespace rendering {

/// One piece of the surface that shows in a pixel: all that shading needs to know of it.
struct Fragment {
  /// Stands for 1 in `weights` and `brightness`.
  static constexpr float one = 32768;

  Index vertices[3];
  /// Barycentric, of the second and the third vertex.
  std::uint16_t weights[2];
  std::uint16_t brightness;
  /// How many of the pixel's rays hit it. With none, all the rest is zero.
  std::uint16_t samples;
};

/// The second fragment is what lies beyond an outline or a crease that crosses the pixel.
struct PixelHits {
  Fragment fragments[2];
};

}  // namespace rendering

/// A half-line. Its direction may have any length but zero.
struct Ray {
  Vec3 origin;
  Vec3 direction;
};

/// Where a ray first meets a mesh, from either side.
struct RayHit {
  /// `no_index` for a miss. Of triangles that tie, the lowest.
  Index triangle = no_index;
  /// Barycentric: x, y and z weigh the triangle's three corners.
  Vec3 weights;
  /// From the ray's origin.
  double distance = 0;
};

/// `smooth` blends the normals of neighbouring triangles, but not across a crease. `flat` is
/// quicker to prepare, and looks the same where triangles are no larger than pixels.
enum class Shading { smooth, flat };

/// What a camera's rays hit, for each pixel.
struct CastView {
  Camera camera;
  std::vector<rendering::PixelHits> pixels;
};

/// A surface loaded on a processor, for rays and pictures. One thread at a time may use it.
class Renderer {
 public:
  virtual ~Renderer() = default;

  /// Watertight: no ray slips between triangles that share an edge or a vertex.
  virtual std::vector<RayHit> first_hits(const std::vector<Ray>& rays) = 0;
  /// Casts the camera's rays and keeps what they hit, so that each `draw` only has to shade.
  virtual void aim(const Camera& camera) = 0;
  /// What `aim` kept, on the host.
  virtual CastView view() const = 0;
  /// In place of `aim`, takes a view that another renderer cast. A renderer that was made with an
  /// empty tree can do only this, and draw.
  virtual void set_view(const CastView& view) = 0;

  /// The current view, with the share of each pixel that the surface covers as its alpha.
  /// A face that looks straight at the eye has the table's own colours.
  virtual RgbaImage draw(const std::vector<double>& values, const Colouring& colouring) = 0;
  /// The same for a field of a back end on the same device, which is read where it lies.
  virtual RgbaImage draw(const Field& field, const Colouring& colouring) = 0;
};

}  // namespace surfheat
