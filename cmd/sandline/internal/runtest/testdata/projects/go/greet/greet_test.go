package greet

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHello(t *testing.T) { assert.Equal(t, "hello a", Hello("ａ")) }
