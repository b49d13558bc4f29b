module example.org/peep-guard

go 1.26.0

require example.com/peep v0.0.0

replace example.com/peep => ../..
