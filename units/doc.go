// Package units holds the quantities of a design, and reads and prints them as people write
// them: 120ns, 0.5 us, 100 Gb/s, 64KiB, 2km, 10M, 80%.
//
// Every type reads with UnmarshalText. Its String method is exact: reading the text back gives
// the same value.
package units
