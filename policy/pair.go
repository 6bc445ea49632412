package policy

import "slices"

// A pairing says which items of two sides are the same.
type pairing[T any] struct {
	key func(T) string
	// onlyIfUnique leaves items unpaired if their key is empty or not theirs alone. Otherwise they are paired in order.
	onlyIfUnique bool
}

// pair matches the items of two sides by each pairing in turn, and returns those left over.
func pair[T comparable](before, after []T, pairings ...pairing[T]) (pairs [][2]T, gone, added []T) {
	gone, added = before, after
	for _, by := range pairings {
		waiting, rivals := make(map[string][]T, len(gone)), map[string]int{}
		for _, item := range gone {
			key := by.key(item)
			waiting[key] = append(waiting[key], item)
		}
		for i := 0; i < len(added) && by.onlyIfUnique; i++ {
			rivals[by.key(added[i])]++
		}
		paired := make(map[T]bool, len(gone))
		var unpaired []T
		for _, item := range added {
			key := by.key(item)
			candidates := waiting[key]
			if len(candidates) == 0 || by.onlyIfUnique && (key == "" || len(candidates) > 1 || rivals[key] > 1) {
				unpaired = append(unpaired, item)
				continue
			}
			pairs = append(pairs, [2]T{candidates[0], item})
			paired[candidates[0]], waiting[key] = true, candidates[1:]
		}
		gone = slices.DeleteFunc(slices.Clone(gone), func(item T) bool { return paired[item] })
		added = unpaired
	}
	return pairs, gone, added
}
