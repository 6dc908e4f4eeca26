package main

import "github.com/spf13/cobra"

func initCommand(c *console) *cobra.Command { return &cobra.Command{Use: "init"} }
