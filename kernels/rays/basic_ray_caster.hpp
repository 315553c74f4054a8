#pragma once

#include <optional>

#include "kernels/physics/loaded_tiles.hpp"
#include "kernels/rays/ray_caster.hpp"

namespace surfheat::rays {

template <class Executor>
TreeView load_tree(const RayTree& tree, ProcessorLists<Executor>& lists) {
  return {lists.copy(tree.nodes), lists.copy(tree.leaves), lists.copy(tree.normals)};
}

struct CastDiffuseRays {
  TreeView tree;
  /// Both are null if there are no patches.
  const PatchNode* patch_nodes;
  const Index* node_of_face;
  EmittersView sources;
  const Emitter* emitters;
  const Index* emitter_of_bundle;
  Index* targets;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    const Emitter emitter = emitters[emitter_of_bundle[i / bundle_rays]];
    const Ray ray = sources.ray(emitter, i - emitter.first_ray);
    targets[i] = target_of(ray, Tracer(tree, ray).first_hit());
  }

  SURFHEAT_HOST_DEVICE Index target_of(const Ray& ray, const Hit& hit) const {
    if (hit.face == no_index || patch_nodes == nullptr) {
      return hit.face == no_index ? in_the_sky : hit.face;
    }
    const Index node = node_of_face[hit.face];
    if (node == no_index) {
      return in_a_solid;
    }
    const Float3 normal = along({}, hit.face % 2 == 0 ? 1.0F : -1.0F, tree.normals[hit.face / 2]);
    return patch_nodes[leaf_at(patch_nodes, node, along(ray.origin, hit.distance, ray.direction),
                               normal)]
        .next;
  }
};

/// A Processor has an `Executor`, and a `for_each` for work that is dear and uneven.
template <class Processor>
class BasicRayCaster final : public RayCaster {
  using Executor = typename Processor::Executor;

 public:
  BasicRayCaster(const RayTree& tree, const PatchTree& patches)
      : cast_{load_tree(tree, lists_),
              lists_.copy(patches.nodes),
              lists_.copy(patches.node_of_face),
              {},
              nullptr,
              nullptr,
              nullptr} {}

  void load(const Emitters& emitters) override {
    count_ = emitters.ray_count();
    if (count_ > room_) {
      room_ = count_;
      targets_.emplace(room_);
    }
    batch_ = {};
    cast_.sources = {batch_.copy(emitters.sources), batch_.copy(emitters.starts)};
    cast_.emitters = batch_.copy(emitters.list);
    cast_.emitter_of_bundle = batch_.copy(emitters.of_bundle);
    cast_.targets = targets_.value().data();
  }

  void cast() override { Processor::for_each(count_, cast_); }

  void wait() override { Executor::wait(); }
  const Index* targets() override { return targets_.value().on_host(count_, host_targets_); }

 private:
  ProcessorLists<Executor> lists_;
  ProcessorLists<Executor> batch_;
  CastDiffuseRays cast_;
  Index count_ = 0;
  Index room_ = 0;
  std::optional<typename Executor::template Buffer<Index>> targets_;
  RawVector<Index> host_targets_;
};

}  // namespace surfheat::rays
