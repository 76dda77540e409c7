package rules

import "embed"

var stdFS embed.FS
