module perfhist/host

go 1.19
