import pytest

FACTS = """\
% A made-up country.
country('usa',1000,500).
state('avon','av','ash',600,2.0e+2,1,'ash','elm','oak','yew').
state('new brent','nb','birch',300,250,2,'birch','elm','oak','yew').
state('cole','co','cedar',100,50,3,'cedar','elm','oak','yew').
state('isle','is','ivy',100,10,4,'ivy','elm','oak','yew').
city('avon','av','ash',200000).
city('avon','av','elm',900).
city('new brent','nb','elm',150000).
river('long',800,['avon','new brent','new brent']).
river('avon',20,['avon']).
border('avon','av',['new brent']).
border('new brent','nb',['avon','cole']).
border('cole','co',['new brent']).
border('isle','is',[]).
highlow('avon','av','mount tor',900,'the sink',-5).
highlow('cole','co','knoll',40,'shore',0).
mountain('avon','av','st. tor',900).
lake('mere',7,['cole']).
road('1',['avon']).
"""


@pytest.fixture
def fact_base(tmp_path):
    path = tmp_path / "facts.pl"
    path.write_text(FACTS)
    return path
