-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Edges` as
select
  `Id__c` as `Id`,
  `A__c` as `A`,
  `B__c` as `B`,
  `N__c` as `N`,
  `S__c` as `S`,
  `T__c` as `T`,
  `D__c` as `D`,
  `E__c` as `E`,
  `W__c` as `W`,
  `X__c` as `X`,
  `F__c` as `F`
from `Edge__dll`;

create or replace temporary view `Formulas` as
select
  *,
  concat(`S`, '-', `T`) as `Joined`,
  concat('it\'s "', `S`, '\\') as `Quoted`,
  substr(`S`, 2, 3) as `Part`,
  substr(`S`, 1, 2) as `From_Zero`,
  substr(`S`, `N`, 2) as `By_Field`,
  substr(`S`, `N`) as `Tail`,
  replace(`S`, `T`, '*') as `Replaced`,
  char_length(`S`) as `Size`,
  contains(`S`, `T`) as `Has`,
  startswith(`S`, `T`) as `Begins`,
  startswith(`S`, 'a') as `Begins_Word`,
  startswith(`S`, 'a%') as `Begins_Wildcard`,
  endswith(`S`, `T`) as `Ends`,
  endswith(`S`, 'c') as `Ends_Word`,
  upper(`S`) as `Capitals`,
  lower(`S`) as `Small`,
  trim(`S`) as `Trimmed`,
  ltrim(`S`) as `Trimmed_Start`,
  rtrim(`S`) as `Trimmed_End`,
  ltrim('ac', rtrim('ac', `S`)) as `Trimmed_Letters`,
  string(char_length(`S`)) as `Count_As_Text`,
  cast(`A` as decimal(24, 2)) as `Cents`
from `Edges`;

create or replace temporary view `Formulas_2` as
select
  *,
  string(`Cents`) as `Cents_As_Text`,
  string(`D`) as `Date_As_Text`,
  string(`F`) as `Flag_As_Text`,
  uuid() as `Fresh_Id`
from `Formulas`;
-- Every reader must see the same generated ids.
cache table `Formulas_2`;

create or replace temporary view `Result__dll` as
select
  `Id` as `Id__c`,
  `Joined` as `Joined__c`,
  `Quoted` as `Quoted__c`,
  `Part` as `Part__c`,
  `From_Zero` as `From_Zero__c`,
  `By_Field` as `By_Field__c`,
  `Tail` as `Tail__c`,
  `Replaced` as `Replaced__c`,
  `Size` as `Size__c`,
  `Has` as `Has__c`,
  `Begins` as `Begins__c`,
  `Begins_Word` as `Begins_Word__c`,
  `Begins_Wildcard` as `Begins_Wildcard__c`,
  `Ends` as `Ends__c`,
  `Ends_Word` as `Ends_Word__c`,
  `Capitals` as `Capitals__c`,
  `Small` as `Small__c`,
  `Trimmed` as `Trimmed__c`,
  `Trimmed_Start` as `Trimmed_Start__c`,
  `Trimmed_End` as `Trimmed_End__c`,
  `Trimmed_Letters` as `Trimmed_Letters__c`,
  `Count_As_Text` as `Count_As_Text__c`,
  `Cents` as `Cents__c`,
  `Cents_As_Text` as `Cents_As_Text__c`,
  `Date_As_Text` as `Date_As_Text__c`,
  `Flag_As_Text` as `Flag_As_Text__c`,
  `Fresh_Id` as `Fresh_Id__c`
from `Formulas_2`;
