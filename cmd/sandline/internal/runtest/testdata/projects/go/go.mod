module example.com/app

go 1.24

require (
	github.com/spf13/cobra v1.8.1
	github.com/stretchr/testify v1.9.0
	golang.org/x/text v0.21.0
)
