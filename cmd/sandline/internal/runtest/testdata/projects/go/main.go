package main

import (
	"github.com/spf13/cobra"

	"example.com/app/greet"
)

func main() {
	command := cobra.Command{Run: func(c *cobra.Command, _ []string) { c.Println(greet.Hello("world")) }}
	cobra.CheckErr(command.Execute())
}
