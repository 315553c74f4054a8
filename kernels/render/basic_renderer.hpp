#pragma once

#include <cassert>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/device_state.hpp"
#include "kernels/render/casting.hpp"
#include "kernels/render/shading.hpp"

namespace surfheat::rendering {

/// The renderer, written once for both processors. A Processor supplies its back end's `Executor`,
/// the `Tree` that holds an octree there, the `tile_side` in pixels that suits one of its threads,
/// and `for_each(count, functor)`.
template <class Processor>
class BasicRenderer final : public Renderer {
  using Executor = typename Processor::Executor;
  using View = typename Processor::Tree::View;
  template <class T>
  using Buffer = typename Executor::template Buffer<T>;

 public:
  BasicRenderer(Octree&& tree, Shading shading)
      : triangle_count_(count_of(tree.triangles)), levels_(stored(srgb_levels())) {
    if (triangle_count_ == 0) {
      return;
    }
    const auto fans =
        shading == Shading::smooth ? triangles_by_vertex(tree) : Grouped<Index, Index>{};
    tree_ = std::make_unique<typename Processor::Tree>(std::move(tree));
    if (shading == Shading::smooth) {
      const Buffer<Index> starts = stored(fans.starts);
      const Buffer<Index> places = stored(fans.items);
      Processor::for_each(triangle_count_,
                          FindCornerNormals<View>{tree_->view(),
                                                  {starts.data(), places.data()},
                                                  normals_.emplace(triangle_count_).data()});
    }
  }

  std::vector<RayHit> first_hits(const std::vector<Ray>& rays) override {
    if (rays.empty()) {
      return {};
    }
    const Buffer<Ray> queries = stored(rays);
    Buffer<RayHit> hits(rays.size());
    Processor::for_each(count_of(rays),
                        FindFirstHits<View>{tree_->view(), queries.data(), hits.data()});
    return hits.read(rays.size());
  }

  void aim(const Camera& camera) override {
    assert(camera.samples_across > 0 && camera.samples_across <= Camera::max_samples_across);
    camera_ = camera;
    const View tree = tree_->view();
    const RayGrid grid = grid_of(camera, tree.centre);
    Footprint* footprints = footprints_.resize(triangle_count_).data();
    Processor::for_each(triangle_count_, FindFootprints<View>{tree, grid, footprints});
    const CastTile<View, Processor::tile_side> cast{tree,
                                                    normals_ ? normals_->data() : nullptr,
                                                    footprints,
                                                    grid,
                                                    camera.width,
                                                    camera.height,
                                                    camera.samples_across,
                                                    hits_.resize(pixel_count()).data()};
    Processor::for_each(cast.count(), cast);
  }

  CastView view() const override { return {camera_, hits_.read(pixel_count())}; }

  void set_view(const CastView& view) override {
    camera_ = view.camera;
    hits_.resize(pixel_count()).write(view.pixels);
  }

  RgbaImage draw(const std::vector<double>& values, const Colouring& colouring) override {
    values_.resize(values.size()).write(values);
    return shade(values_.data(), colouring);
  }

  RgbaImage draw(const Field& field, const Colouring& colouring) override {
    using Singles = DeviceState<Executor, float>;
    if (dynamic_cast<const typename Singles::Storage*>(field.get()) != nullptr) {
      return shade(Singles::array(field).data(), colouring);
    }
    return shade(DeviceState<Executor, double>::array(field).data(), colouring);
  }

 private:
  /// Keeps its memory from one picture to the next, since a GPU allocates slowly.
  template <class T>
  class Scratch {
   public:
    Buffer<T>& resize(std::size_t size) {
      if (size > capacity_) {
        buffer_ = Buffer<T>(size);
        capacity_ = size;
      }
      return buffer_;
    }
    T* data() { return buffer_.data(); }
    std::vector<T> read(std::size_t count) const { return buffer_.read(count); }

   private:
    std::size_t capacity_ = 1;
    Buffer<T> buffer_ = Buffer<T>(capacity_);
  };

  template <class T, class Allocator>
  static Buffer<T> stored(const std::vector<T, Allocator>& values) {
    return stored_as<Buffer<T>>(values);
  }

  Index pixel_count() const { return camera_.width * camera_.height; }

  Palette load_palette(const Colouring& colouring) {
    assert(colouring.table.size() >= 2);
    table_.resize(colouring.table.size())
        .write(tabulate(colouring.table.size(),
                        [&](std::size_t i) { return light_of(colouring.table[i]); }));
    const int last = count_of(colouring.table) - 1;
    const bool is_point = colouring.high == colouring.low;
    return {table_.data(),
            last,
            colouring.low,
            is_point ? 0 : last / (colouring.high - colouring.low),
            is_point ? last / 2.0 : 0,
            light_of(colouring.missing),
            levels_.data()};
  }

  template <class Real>
  RgbaImage shade(const Real* values, const Colouring& colouring) {
    const Index count = pixel_count();
    Buffer<Rgba>& pixels = pixels_.resize(count);
    Processor::for_each(
        count, ShadePixel<Real>{hits_.data(), values, load_palette(colouring),
                                camera_.samples_across * camera_.samples_across, pixels.data()});
    RgbaImage image{camera_.width, camera_.height, {}};
    if (const Rgba* shaded = pixels.on_host(count, image.pixels); image.pixels.empty()) {
      image.pixels.assign(shaded, shaded + count);
    }
    return image;
  }

  Index triangle_count_;
  std::unique_ptr<typename Processor::Tree> tree_;
  std::optional<Buffer<CornerNormals>> normals_;
  Buffer<std::uint8_t> levels_;
  Camera camera_;
  Scratch<Footprint> footprints_;
  Scratch<PixelHits> hits_;
  Scratch<double> values_;
  Scratch<Light> table_;
  Scratch<Rgba> pixels_;
};

}  // namespace surfheat::rendering
