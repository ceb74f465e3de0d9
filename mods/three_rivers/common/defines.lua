defines = {
start_date = '1836.1.1',
end_date = '1876.1.1',
country = {
	GREAT_NATIONS_COUNT = 1,
	BADBOY_LIMIT = 25,
},
}
