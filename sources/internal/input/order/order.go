// Package order works out which Fargate profiles a resource waits for, from
// the references between the parts of a configuration, plan or template.
package order

import (
	"github.com/fargatelint/fargatelint/policy"
)

// mostProfiles bounds the work, which is one pass over the references for each profile's block.
// Past it, every resource may wait for every profile. docs/limits.md lists it.
const mostProfiles = 100

// A Graph holds the references between the blocks of one input. They may form cycles.
type Graph[Block comparable] struct {
	// Uses returns what a block refers to, or is told to wait for. It is asked once for each.
	Uses func(Block) []Block
	// IsHidden reports whether a block may have references that cannot be seen. It may be nil.
	IsHidden func(Block) bool
}

// A Resource is one instance of a block.
type Resource[Block comparable] struct {
	Block     Block
	Address   string
	IsProfile bool
}

// Of returns the order of each resource, by its address.
func (g Graph[Block]) Of(resources []Resource[Block]) map[string]*policy.Order {
	var starts, profiles []Block
	var all []string
	addresses := map[Block][]string{}
	for _, resource := range resources {
		starts = append(starts, resource.Block)
		if resource.IsProfile {
			if addresses[resource.Block] == nil {
				profiles = append(profiles, resource.Block)
			}
			addresses[resource.Block] = append(addresses[resource.Block], resource.Address)
			all = append(all, resource.Address)
		}
	}
	var hidden []Block
	uses, users := map[Block][]Block{}, map[Block][]Block{}
	reach(starts, func(block Block) []Block {
		uses[block] = g.Uses(block)
		for _, used := range uses[block] {
			users[used] = append(users[used], block)
		}
		if g.IsHidden != nil && g.IsHidden(block) {
			hidden = append(hidden, block)
		}
		return uses[block]
	})
	orders := map[Block]*policy.Order{}
	for _, block := range starts {
		orders[block] = &policy.Order{}
	}
	if len(profiles) > mostProfiles {
		for _, order := range orders {
			order.WaitsFor = all
		}
		profiles = nil
	}
	for _, profile := range profiles {
		// A hidden reference may lead to the profile, unless the profile itself waits for that block.
		from, earlier := []Block{profile}, reach([]Block{profile}, func(block Block) []Block { return uses[block] })
		for _, block := range hidden {
			if !earlier[block] {
				from = append(from, block)
			}
		}
		for block := range reach(from, func(block Block) []Block { return users[block] }) {
			if order := orders[block]; order != nil && block != profile {
				order.WaitsFor = append(order.WaitsFor, addresses[profile]...)
			}
		}
	}
	byAddress := map[string]*policy.Order{}
	for _, resource := range resources {
		byAddress[resource.Address] = orders[resource.Block]
	}
	return byAddress
}

// reach returns the blocks in from, and all that next leads to.
func reach[Block comparable](from []Block, next func(Block) []Block) map[Block]bool {
	seen := map[Block]bool{}
	for pending := append([]Block(nil), from...); len(pending) > 0; {
		block := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !seen[block] {
			seen[block] = true
			pending = append(pending, next(block)...)
		}
	}
	return seen
}
