module example.org/peep-tool

go 1.26.0

require example.com/peep v0.0.0

replace example.com/peep => ../..
