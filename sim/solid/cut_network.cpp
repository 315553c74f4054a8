#include <algorithm>

#include "core/parallel_scan.hpp"
#include "sim/solid/solid_network.hpp"
#include "sim/solid/vertex_ties.hpp"

namespace surfheat {
namespace {

class CutLinker {
 public:
  CutLinker(const Problem& problem, const SurfaceUse& use, SolidModel& model)
      : use_(use),
        model_(model),
        solid_(model.solid),
        cells_(solid_.cells()),
        faces_(solid_.cuts().faces),
        materials_(model.materials),
        metres_(solid_.domain().metres()),
        all_ties_(tie_vertices(problem, use, model)) {}

  SolidNetwork run() && {
    const Index vertices = solid_.site_of(0);
    model_.home_cells.resize(vertices);
    for (const VertexTie& tie : ties_) {
      if (!tie.is_across) {
        model_.home_cells[tie.vertex] = tie.cells.front().node;
      }
    }
    const bool follows = use_.shared != nullptr && !use_.shared->home_cells.empty();
    if (follows) {
      model_.home_cells = use_.shared->home_cells;
    }
    number_nodes(model_, BoolArray(true, vertices), network_);
    std::vector<OwnedLink> links =
        collect<OwnedLink>(cells_.size() + count_of(ties_), [&](Index i, auto& found) {
          i < cells_.size() ? link_cell(i, found) : link_vertex(ties_[i - cells_.size()], found);
        });
    for (const BodyLink& link : all_ties_.between_bodies) {
      link_bodies(link, links);
    }
    conductances_ = sum_links(network_.nodes, links);
    if (!materials_.laws.empty()) {
      std::ranges::copy_if(links, std::back_inserter(network_.owned),
                           [](const OwnedLink& link) { return link.owner != by_its_ends; });
    }
    list_cell_links();
    list_contacts();
    lend_volumes();
    network_.order = follows ? use_.shared->order
                             : group_by_valence(RowOrder(tabulate(network_.nodes, std::identity())),
                                                conductances_);
    network_.packed = pack_links(conductances_, network_.order);
    return std::move(network_);
  }

 private:
  static constexpr Index by_its_ends = -2;

  Index node_of(Index cell) const { return network_.node_of_site[solid_.site_of(cell)]; }

  double conductance_of(Index cell, const CellFace& face) const {
    const auto half = [&](Index each) {
      return cells_.width(each) / 2 / materials_.along(each, face.side / 2);
    };
    return metres_ * face.area / (half(cell) + half(face.other));
  }

  /// The owner of a tie that is all of one material need not be named.
  Index owner_of(Index hub, std::span<const NodeShare> cells) const {
    const bool is_even =
        materials_.laws.empty() || std::ranges::all_of(cells, [&](const NodeShare& each) {
          return materials_.law_of_cell[each.node] == materials_.law_of_cell[hub];
        });
    return is_even ? by_its_ends : node_of(cells.front().node);
  }

  std::vector<NodeShare> as_nodes(std::vector<NodeShare> cells) const {
    for (NodeShare& each : cells) {
      each.node = node_of(each.node);
    }
    return cells;
  }

  /// Four whole cells of one material conduct so well among themselves that the links along their
  /// sides can take the place of those across their diagonals. So all stay positive.
  bool are_alike(std::span<const NodeShare> small) const {
    return small.size() == 4 && std::ranges::all_of(small, [&](const NodeShare& each) {
             const double first = materials_.along(small.front().node, 0);
             return !cells_.shape(each.node).is_cut && materials_.along(each.node, 0) == first &&
                    materials_.along(each.node, 1) == first &&
                    materials_.along(each.node, 2) == first;
           });
  }

  /// The smaller cells on a side share one gradient, after Losasso, Fedkiw and Osher, "Spatially
  /// Adaptive Techniques for Level Set Methods and Incompressible Flow", 2006.
  void link_smaller(Index cell, std::vector<NodeShare>& small,
                    std::vector<OwnedLink>& links) const {
    double total = 0;
    for (const NodeShare& each : small) {
      total += each.share;
    }
    for (NodeShare& each : small) {
      each.share /= total;
    }
    const Index owner = owner_of(cell, small);
    if (!are_alike(small)) {
      add_tie(node_of(cell), as_nodes(small), total, owner, links);
      return;
    }
    // They are in the octree's order, so the first and the last lie on a diagonal.
    for (const NodeShare& each : small) {
      links.push_back({node_of(cell), node_of(each.node), total * each.share, owner});
    }
    for (const auto& [a, b] : {Edge{0, 1}, Edge{0, 2}, Edge{1, 3}, Edge{2, 3}}) {
      links.push_back({node_of(small[a].node), node_of(small[b].node), -total / 8, owner});
    }
  }

  void link_cell(Index cell, std::vector<OwnedLink>& links) const {
    const std::span<const CellFace> faces = faces_[cell];
    std::vector<NodeShare> small;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      const CellFace& face = faces[i];
      const int finer = cells_.keys[face.other].level - cells_.keys[cell].level;
      if (finer == 0 && face.other > cell) {
        links.push_back(
            {node_of(cell), node_of(face.other), conductance_of(cell, face), by_its_ends});
      } else if (finer > 0) {
        small.push_back({face.other, conductance_of(cell, face)});
      }
      if (!small.empty() && (i + 1 == faces.size() || faces[i + 1].side != face.side)) {
        link_smaller(cell, small, links);
        small.clear();
      }
    }
  }

  void link_vertex(const VertexTie& tie, std::vector<OwnedLink>& links) const {
    const Index hub = network_.node_of_site[tie.vertex];
    const std::vector<NodeShare> nodes = as_nodes(tie.cells);
    const Index owner = owner_of(model_.home_cells[tie.vertex], tie.cells);
    if (tie.kind == VertexTie::Kind::star) {
      for (const auto& [node, share] : nodes) {
        links.push_back({hub, node, share * tie.conductance, owner});
      }
      return;
    }
    const double constant = materials_.laws.empty() ? 0 : tie.contact_share;
    add_tie(hub, nodes, tie.strength * (1 - constant) * tie.conductance, owner, links);
    if (constant > 0) {
      add_tie(hub, nodes, tie.strength * constant * tie.conductance, no_index, links);
    }
  }

  void link_bodies(const BodyLink& link, std::vector<OwnedLink>& links) const {
    std::vector<NodeShare> terms = as_nodes(link.own);
    for (const auto& [cell, share] : link.tie.cells) {
      terms.push_back({node_of(cell), -share});
    }
    const double constant = materials_.laws.empty() ? 0 : link.tie.contact_share;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const double weight =
            -link.tie.strength * link.tie.conductance * terms[i].share * terms[j].share;
        if (terms[i].node != terms[j].node) {
          links.push_back({terms[i].node, terms[j].node, (1 - constant) * weight, by_its_ends});
        }
        if (terms[i].node != terms[j].node && constant > 0) {
          links.push_back({terms[i].node, terms[j].node, constant * weight, no_index});
        }
      }
    }
  }

  void list_cell_links() {
    const auto emit = [&](Index i, const auto& put) {
      if (i < cells_.size()) {
        for (const CellFace& face : faces_[i]) {
          const double width = 2 * face.area / (cells_.width(i) + cells_.width(face.other));
          put(i, CellLink{solid_.site_of(face.other), static_cast<float>(width),
                          static_cast<float>(conductance_of(i, face) / (metres_ * width))});
        }
      } else if (const VertexTie& tie = ties_[i - cells_.size()]; !tie.is_across) {
        for (const auto& [cell, share] : tie.cells) {
          put(cell, CellLink{tie.vertex, static_cast<float>(share * tie.width / metres_),
                             static_cast<float>(tie.conductance / tie.width)});
        }
      }
    };
    model_.links = Buckets<CellLink>(cells_.size(), cells_.size() + count_of(ties_), emit);
  }

  void list_contacts() {
    for (const double area : solid_.touching().contact_areas) {
      network_.contacts.push_back({.area = area});
    }
    const auto add = [&](const VertexTie& tie, Index site, double share) {
      for (std::size_t i = 0; tie.contact != no_index && i < tie.cells.size(); ++i) {
        network_.contacts[tie.contact].links.push_back(
            {{{site, solid_.site_of(tie.cells[i].node)}, {tie.sign, -tie.sign}},
             share * tie.strength * tie.conductance * tie.cells[i].share});
      }
    };
    for (const VertexTie& tie : ties_) {
      add(tie, tie.vertex, 1);
    }
    for (const auto& [own, tie] : all_ties_.between_bodies) {
      for (const auto& [cell, share] : own) {
        add(tie, solid_.site_of(cell), share);
      }
    }
  }

  /// A node that is too small for its conductances asks the cells around it for capacity.
  void lend_volumes() {
    const double rate = fastest_surface_rate(model_);
    const auto capacity_of = [&](Index cell) {
      return std::pow(metres_, 3) * cells_.volume(cell) * materials_.capacities[cell];
    };
    const auto need_of = [&](Index node) {
      double sum = 0;
      for (const Neighbour& each : conductances_[node]) {
        sum += each.weight;
      }
      return sum / rate;
    };
    const auto ask_for_cell = [&](Index cell, std::vector<VolumeLoan>& loans) {
      const double lack =
          cells_.shape(cell).is_cut ? need_of(node_of(cell)) - capacity_of(cell) : 0;
      const auto weight = [&](const CellFace& face) {
        return cells_.volume(face.other) > 1.5 * cells_.volume(cell) ? face.area : 0;
      };
      double total = 0;
      for (const CellFace& face : faces_[cell]) {
        total += weight(face);
      }
      for (const CellFace& face : faces_[cell]) {
        if (lack > 0 && weight(face) > 0) {
          loans.push_back(
              {face.other, node_of(cell), lack * weight(face) / total / capacity_of(face.other)});
        }
      }
    };
    const auto ask_for_vertex = [&](const VertexTie& tie, std::vector<VolumeLoan>& loans) {
      const Index node = network_.node_of_site[tie.vertex];
      const double need = need_of(node) * use_.volume_share(tie.vertex);
      double total = 0;
      for (const auto& [cell, share] : tie.cells) {
        total += share * cells_.shape(cell).share;
      }
      for (std::size_t i = 0; !tie.is_across && i < tie.cells.size(); ++i) {
        const auto& [cell, share] = tie.cells[i];
        loans.push_back(
            {cell, node, need * share * cells_.shape(cell).share / total / capacity_of(cell)});
      }
    };
    network_.loans =
        collect<VolumeLoan>(cells_.size() + count_of(ties_), [&](Index i, auto& loans) {
          i < cells_.size() ? ask_for_cell(i, loans)
                            : ask_for_vertex(ties_[i - cells_.size()], loans);
        });
    limit_loans();
  }

  /// A cell gives away half of itself at most.
  void limit_loans() {
    std::vector<double> asked(cells_.size());
    for (const VolumeLoan& loan : network_.loans) {
      asked[loan.cell] += loan.share;
    }
    for (VolumeLoan& loan : network_.loans) {
      loan.share /= std::max(2 * asked[loan.cell], 1.0);
    }
  }

  const SurfaceUse& use_;
  SolidModel& model_;
  const SolidDomain& solid_;
  const SolidCells& cells_;
  const Buckets<CellFace>& faces_;
  const CellMaterials& materials_;
  double metres_;
  SurfaceTies all_ties_;
  const std::vector<VertexTie>& ties_ = all_ties_.of_vertices;
  Buckets<Neighbour> conductances_;
  SolidNetwork network_;
};

}  // namespace

SolidNetwork cut_network(const Problem& problem, const SurfaceUse& use, SolidModel& model) {
  return CutLinker(problem, use, model).run();
}

}  // namespace surfheat
