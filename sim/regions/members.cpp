#include "sim/regions/members.hpp"

#include "mesh/bool_array.hpp"
#include "mesh/repair/triangles.hpp"
#include "sim/regions/joining.hpp"

namespace surfheat::region {
namespace {

/// An item whose flag is `decisive` on one side is not crossed, whatever the other side says.
std::map<Index, Bytecode> combined(const Items& a, const Items& b, Opcode opcode, bool decisive) {
  std::map<Index, Bytecode> crossed;
  for (const auto& [item, condition] : a.crossed) {
    if (const auto other = b.crossed.find(item); other != b.crossed.end()) {
      crossed[item] = joined(opcode, condition, other->second);
    } else if (b.flags[item] != decisive) {
      crossed[item] = condition;
    }
  }
  for (const auto& [item, condition] : b.crossed) {
    if (!a.crossed.contains(item) && a.flags[item] != decisive) {
      crossed[item] = condition;
    }
  }
  return crossed;
}

}  // namespace

Items& Items::operator|=(const Items& other) {
  crossed = combined(*this, other, Opcode::logical_or, true);
  flags |= other.flags;
  return *this;
}

Items& Items::operator&=(const Items& other) {
  crossed = combined(*this, other, Opcode::logical_and, false);
  flags &= other.flags;
  return *this;
}

Items Items::operator!() const {
  Items others{!flags, crossed};
  for (auto& [item, condition] : others.crossed) {
    condition = complement(condition);
  }
  return others;
}

bool Members::empty() const {
  return !any_true(edges.flags) && !any_true(vertices) && !any_true(triangles.flags) &&
         edges.crossed.empty() && triangles.crossed.empty();
}

Members no_members(const TriangleMesh& mesh, const EdgeTable& table) {
  return {{BoolArray(mesh.triangles.size())},
          BoolArray(mesh.points.size()),
          BoolArray(mesh.points.size()),
          {BoolArray(table.size())},
          {BoolArray(table.size())}};
}

void unite(Members& members, const Members& other) {
  members.triangles |= other.triangles;
  members.vertices |= other.vertices;
  members.own_vertices |= other.own_vertices;
  members.edges |= other.edges;
  members.covered_edges |= other.covered_edges;
  members.is_sampled = members.is_sampled || other.is_sampled;
}

void intersect(Members& members, const Members& other) {
  members.triangles &= other.triangles;
  members.vertices &= other.vertices;
  members.own_vertices &= other.own_vertices;
  members.covered_edges &= other.covered_edges;
  members.edges |= other.edges;
  members.edges &= members.covered_edges;
  members.is_sampled = members.is_sampled || other.is_sampled;
}

void subtract(Members& members, const Members& other, const TriangleMesh& mesh,
              const EdgeTable& table) {
  members.triangles &= !other.triangles;
  members.edges &= !other.covered_edges;
  members.covered_edges &= !other.covered_edges;
  members.is_sampled = members.is_sampled || other.is_sampled;

  const BoolArray taken = with_ends(other.own_vertices, other.edges.flags, table);
  const BoolArray still_corner = corners_of(mesh, members.triangles.flags);
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    if (taken[vertex] || other.vertices[vertex]) {
      members.own_vertices[vertex] = false;
      members.vertices[vertex] = members.vertices[vertex] && !taken[vertex] && still_corner[vertex];
    }
  });
}

BoolArray with_ends(BoolArray vertices, const BoolArray& edges, const EdgeTable& table) {
  for (const Index i : indices_of(edges)) {
    for (const Index vertex : table.sides[i].edge) {
      vertices[vertex] = true;
    }
  }
  return vertices;
}

}  // namespace surfheat::region
