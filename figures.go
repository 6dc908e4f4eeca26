package opsemu

import (
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/measure/result"
)

// A Warning says what is doubtful about an input or a figure, and what to do about it.
type Warning = fault.Warning

// An Error is a refusal with the key that it is about and its remedy. Find it with errors.As.
type Error = fault.Error

// These are the parts of a [Result]. Each is described where it is defined, and in docs/results.md.
type (
	Course       = result.Course
	Interval     = result.Interval
	Stretch      = result.Stretch
	Moment       = result.Moment
	Conversation = result.Conversation
	Figures      = result.Figures
	Quantity     = result.Quantity
	Metric       = result.Metric
	Sample       = result.Sample
	Packets      = result.Packets
	Bytes        = result.Bytes
	Models       = result.Models
	Model        = result.Model
	Window       = result.Window
	Splitting    = result.Splitting
	Quantiles    = result.Quantiles
	TailPoint    = result.TailPoint
	Port         = result.Port
	Hop          = result.Hop
	Backlog      = result.Backlog
	Flows        = result.Flows
	FlowSize     = result.FlowSize
	Spread       = result.Spread
	Class        = result.Class
	Activity     = result.Activity
	Bursts       = result.Bursts
	Node         = result.Node
	Fibre        = result.Fibre
	Route        = result.Route
	Contract     = result.Contract
	ContractName = result.ContractName
	Status       = result.Status
	SLIs         = result.SLIs
	Bounds       = result.Bounds
	Path         = result.Path
)

// The quantities.
const (
	Loss           = result.Loss
	ByteLoss       = result.ByteLoss
	PBlock         = result.PBlock
	PCont          = result.PCont
	SlotLoss       = result.SlotLoss
	Rho            = result.Rho
	Throughput     = result.Throughput
	Goodput        = result.Goodput
	GuardViolation = result.GuardViolation
	LatTotal       = result.LatTotal
	LatProp        = result.LatProp
	LatSer         = result.LatSer
	LatSw          = result.LatSw
	LatQ           = result.LatQ
	LatProc        = result.LatProc
	LatAccess      = result.LatAccess
	LatEndToEnd    = result.LatEndToEnd
	FCT            = result.FCT
	Slowdown       = result.Slowdown
	CompletionTime = result.CompletionTime
	TimeComputing  = result.TimeComputing
	TimeSending    = result.TimeSending
	TimeCircuit    = result.TimeCircuit
	TimeQueued     = result.TimeQueued
	TimeFibre      = result.TimeFibre
	Converted      = result.Converted
	Electronic     = result.Electronic
	Deflected      = result.Deflected
	Reordered      = result.Reordered
	HopCount       = result.HopCount
	Segmented      = result.Segmented // the share of offered packets or bursts that lose their head and go on
	Sendings       = result.Sendings  // for each packet that is delivered, where lost ones are sent again
)

// Quantities returns every quantity that a Result's Metrics may hold, in the order of its tables.
func Quantities() []Quantity { return result.Quantities() }

// The contracts, and the verdicts on them.
const (
	ModelGapContract   = result.ModelGapContract
	GuardContract      = result.GuardContract
	StabilityContract  = result.StabilityContract
	ContentionContract = result.ContentionContract
	DimensionsContract = result.DimensionsContract
	CoverageContract   = result.CoverageContract

	Pass          = result.Pass
	Fail          = result.Fail
	Inconclusive  = result.Inconclusive
	NotApplicable = result.NotApplicable
)
